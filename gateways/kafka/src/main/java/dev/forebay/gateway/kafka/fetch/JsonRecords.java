package dev.forebay.gateway.kafka.fetch;

import static dev.forebay.gateway.kafka.fetch.RecordBuffer.NULL_LENGTH;
import static dev.forebay.gateway.kafka.fetch.RecordBuffer.sizeOfBytes;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchBuilder;
import dev.forebay.model.batch.ChangeBlock;
import dev.forebay.model.batch.JsonRows;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/**
 * A typed table's changes: the primary key as text, and the row as JSON. A keyed table's delete has a null value. That of
 * an append table has the row and its operation, as a write would spell it.
 */
final class JsonRecords implements RecordEncoder {
    /** Rows are copied into vectors in runs of about this size, so that little is copied in vain when the answer is full. */
    private static final int RUN_BYTES = 128 << 10;

    private final TableDefinition table;
    private final BufferAllocator allocator;
    private final VectorSchemaRoot run;
    private final BatchBuilder builder;
    private final JsonRows rows;
    private final List<Column> key;
    private final JsonRows keys;
    private final byte[] deleteMark;

    JsonRecords(TableDefinition table, BufferAllocator allocator) {
        this.table = table;
        this.allocator = allocator;
        run = VectorSchemaRoot.create(ArrowSchemas.of(table.columns()), allocator);
        builder = new BatchBuilder(run.getSchema());
        rows = new JsonRows(part(table.visibleColumns()));
        key = table.lookUpKey().isEmpty() ? table.primaryKey() : table.lookUpKey();
        keys = new JsonRows(part(key));
        deleteMark = ",\"%s\":\"%s\"}"
                .formatted(ChangeColumn.OP.nameIn(table), ChangeColumn.DELETE)
                .getBytes(UTF_8);
    }

    @Override
    public int encode(ChangeBlock block, int from, int to, RecordBuffer out) {
        int runRows = (int) Math.max(1, (long) block.rows() * RUN_BYTES / Math.max(1, block.bytes()));
        Text text = new Text();
        try (JsonGenerator json = JsonRows.generator(text)) {
            for (int start = from; start < to; start += runRows) {
                int end = Math.min(to, start + runRows);
                builder.add(block.columns(), Rows.range(start, end));
                builder.buildInto(run, allocator);
                for (int row = start; row < end; row++) {
                    if (!block.isErased(row)
                            && !block.isPassedOver(row)
                            && !put(block, row, row - start, json, text, out)) {
                        return row;
                    }
                }
            }
            return to;
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        } finally {
            run.clear();
        }
    }

    private boolean put(ChangeBlock block, int row, int inRun, JsonGenerator json, Text text, RecordBuffer out)
            throws IOException {
        text.reset();
        if (key.size() == 1) {
            text.writeBytes(
                    Objects.requireNonNullElse(keys.text(0, inRun), "null").getBytes(UTF_8));
        } else if (table.isKeyed()) {
            keys.writeArray(json, inRun);
            json.flush();
        }
        int valueStart = text.size();
        boolean isTombstone = table.isKeyed() && block.isDelete(row);
        if (!isTombstone) {
            rows.writeObject(json, inRun);
            json.flush();
            if (block.isDelete(row)) {
                text.replaceLastByte(deleteMark);
            }
        }
        int keyLength = table.isKeyed() ? valueStart : NULL_LENGTH;
        int valueLength = isTombstone ? NULL_LENGTH : text.size() - valueStart;
        long millis = RecordEncoder.millis(block.commitMicros(row));
        if (!out.begin(block.firstOffset() + row, millis, sizeOfBytes(keyLength) + sizeOfBytes(valueLength) + 1)) {
            return false;
        }
        out.putBytes(text.bytes(), 0, keyLength);
        out.putBytes(text.bytes(), valueStart, valueLength);
        out.putVarint(0);
        return true;
    }

    private VectorSchemaRoot part(List<Column> columns) {
        return new VectorSchemaRoot(
                Arrays.stream(table.indexesOf(columns)).mapToObj(run::getVector).toList());
    }

    /** One record's key, and then its value. */
    private static final class Text extends ByteArrayOutputStream {
        byte[] bytes() {
            return buf;
        }

        void replaceLastByte(byte[] ending) {
            count--;
            writeBytes(ending);
        }
    }
}
