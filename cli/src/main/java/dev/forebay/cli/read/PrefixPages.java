package dev.forebay.cli.read;

import dev.forebay.client.ForebayClient;
import dev.forebay.client.Result;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.KeysOfRows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.KeyPrefix;
import dev.forebay.model.value.KeyText;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;

/** The rows whose keys begin alike, fetched a page at a time. Each page is of a moment of its own. */
final class PrefixPages implements BatchStream {
    private final ForebayClient client;
    private final TableDefinition table;
    private final KeyPrefix prefix;
    private final VectorSchemaRoot batch;
    private final KeysOfRows keys;
    private Result page;
    private Optional<List<Object>> lastKey = Optional.empty();
    private long rowsLeft;
    private int leftInPage;

    PrefixPages(ForebayClient client, TableDefinition table, KeyPrefix prefix, long limit) {
        this.client = client;
        this.table = table;
        this.prefix = prefix;
        rowsLeft = limit;
        page = open();
        batch = VectorSchemaRoot.create(page.batch().getSchema(), client.allocator());
        keys = new KeysOfRows(table, batch);
    }

    @Override
    public VectorSchemaRoot batch() {
        return batch;
    }

    @Override
    public boolean next() {
        if (leftInPage == 0 && rowsLeft > 0) {
            Result next = open();
            page.close();
            page = next;
        }
        if (!page.next()) {
            return false;
        }
        if (!page.batch().getSchema().equals(batch.getSchema())) {
            throw new ForebayException(
                    ErrorCode.CONFLICT, "The columns of table %s have changed; start again".formatted(table.name()));
        }
        try (ArrowRecordBatch buffers = new VectorUnloader(page.batch()).getRecordBatch()) {
            new VectorLoader(batch).load(buffers);
        }
        leftInPage -= batch.getRowCount();
        rowsLeft -= batch.getRowCount();
        lastKey = Optional.of(KeyText.parse(table, keys.text(batch.getRowCount() - 1)));
        return true;
    }

    @Override
    public void close() {
        batch.close();
        page.close();
    }

    private Result open() {
        leftInPage = (int) Math.min(rowsLeft, KeyPrefix.MAX_LIMIT);
        return client.withPrefix(
                table.name().toString(), new KeyPrefix(prefix.values(), prefix.text(), lastKey, leftInPage));
    }
}
