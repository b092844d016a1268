package dev.forebay.gateway.kafka.fetch;

import static dev.forebay.gateway.kafka.fetch.RecordBuffer.sizeOfBytes;

import dev.forebay.model.batch.ChangeBlock;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.table.RawTopic;

/** A raw topic's rows as the records that they came from. A row's removal is left out, or it would seem to be sent again. */
final class RawRecords implements RecordEncoder {
    @Override
    public int encode(ChangeBlock block, int from, int to, RecordBuffer out) {
        ColumnView keys = block.columns()[RawTopic.KEY];
        ColumnView values = block.columns()[RawTopic.VALUE];
        ColumnView headers = block.columns()[RawTopic.HEADERS];
        ColumnView times = block.columns()[RawTopic.TIMESTAMP];
        long firstOffset = block.firstOffset();
        for (int row = from; row < to; row++) {
            if (block.isErased(row) || block.isDelete(row)) {
                continue;
            }
            int keyLength = lengthOf(keys, row);
            int valueLength = lengthOf(values, row);
            boolean hasHeaders = !headers.isNull(row) && headers.length(row) > 0;
            int bytes =
                    sizeOfBytes(keyLength) + sizeOfBytes(valueLength) + (hasHeaders ? sizeOfHeaders(headers, row) : 1);
            long millis = times.isNull(row) ? RecordBuffer.NO_TIMESTAMP : RecordEncoder.millis(times.getLong(row));
            if (!out.begin(firstOffset + row, millis, bytes)) {
                return row;
            }
            out.putBytes(keys.bytesAddress(row), keyLength);
            out.putBytes(values.bytesAddress(row), valueLength);
            if (hasHeaders) {
                putHeaders(headers, row, out);
            } else {
                out.putVarint(0);
            }
        }
        return to;
    }

    private static int sizeOfHeaders(ColumnView headers, int row) {
        ColumnView pairs = headers.child(0);
        int bytes = RecordBuffer.sizeOfVarint(headers.length(row));
        for (int header = headers.start(row); header < headers.start(row + 1); header++) {
            bytes += sizeOfBytes(keyLengthOf(pairs, header)) + sizeOfBytes(valueLengthOf(pairs, header));
        }
        return bytes;
    }

    private static void putHeaders(ColumnView headers, int row, RecordBuffer out) {
        ColumnView pairs = headers.child(0);
        out.putVarint(headers.length(row));
        for (int header = headers.start(row); header < headers.start(row + 1); header++) {
            out.putBytes(pairs.child(0).bytesAddress(header), keyLengthOf(pairs, header));
            out.putBytes(pairs.child(1).bytesAddress(header), valueLengthOf(pairs, header));
        }
    }

    /** SQL can store a header with no key, which clients would take for corruption. It gets an empty one. */
    private static int keyLengthOf(ColumnView pairs, int header) {
        return pairs.isNull(header) ? 0 : Math.max(0, lengthOf(pairs.child(0), header));
    }

    private static int valueLengthOf(ColumnView pairs, int header) {
        return pairs.isNull(header) ? RecordBuffer.NULL_LENGTH : lengthOf(pairs.child(1), header);
    }

    private static int lengthOf(ColumnView column, int row) {
        return column.isNull(row) ? RecordBuffer.NULL_LENGTH : column.length(row);
    }
}
