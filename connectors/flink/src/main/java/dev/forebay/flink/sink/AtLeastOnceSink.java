package dev.forebay.flink.sink;

import dev.forebay.client.Delivery;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.TableWriter;
import dev.forebay.model.error.ForebayException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.table.data.RowData;

/** Rows are readable within milliseconds. A checkpoint waits until they are durable, and a restore writes later ones again. */
final class AtLeastOnceSink implements Sink<RowData> {
    private static final long serialVersionUID = 1L;
    private static final long LINGER_MILLIS = 5;

    private final SinkSpec spec;

    AtLeastOnceSink(SinkSpec spec) {
        this.spec = spec;
    }

    @Override
    public SinkWriter<RowData> createWriter(WriterInitContext context) {
        return new Writer(spec, context);
    }

    private static final class Writer implements SinkWriter<RowData> {
        private final ForebayClient client;
        private final TableWriter writer;
        private final RowBatcher rows;
        private final ProcessingTimeService timers;
        private boolean lingering;

        Writer(SinkSpec spec, WriterInitContext context) {
            client = spec.table().connect();
            // The client's own repeats must not double or reorder rows: only a restore may.
            writer = client.writer(spec.table().definition(), Delivery.EXACTLY_ONCE);
            timers = context.getProcessingTimeService();
            MailboxExecutor task = context.getMailboxExecutor();
            rows = new RowBatcher(spec, context, client.allocator(), batch -> watch(writer.write(batch), task));
        }

        @Override
        public void write(RowData row, Context context) {
            rows.add(row);
            if (!lingering) {
                lingering = true;
                Future<?> unused = timers.registerTimer(timers.getCurrentProcessingTime() + LINGER_MILLIS, time -> {
                    lingering = false;
                    rows.send();
                });
            }
        }

        @Override
        public void flush(boolean endOfInput) {
            rows.send();
            writer.flush();
        }

        @Override
        public void close() {
            try (client) {
                rows.close();
            }
        }

        /** A refusal must fail the task even if no further row comes. */
        private static void watch(CompletableFuture<Void> stored, MailboxExecutor task) {
            Future<?> unused = stored.exceptionally(failure -> {
                task.execute(
                        () -> {
                            throw ForebayException.from(failure);
                        },
                        "Fail for a refused batch");
                return null;
            });
        }
    }
}
