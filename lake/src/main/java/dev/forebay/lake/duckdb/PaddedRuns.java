package dev.forebay.lake.duckdb;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;

/** Cuts the bit-packed runs in one column's Parquet pages down to the values that a page has. */
record PaddedRuns(int maxRepetition, int maxDefinition) {
    private static final int GROUP_VALUES = 8;
    private static final Set<Encoding> DICTIONARIES = Set.of(Encoding.PLAIN_DICTIONARY, Encoding.RLE_DICTIONARY);

    /** What to put in place of the first {@code replacedBytes} of a page. */
    record Start(byte[] bytes, int replacedBytes) {}

    /** One for each leaf of a file's schema, in order. */
    static List<PaddedRuns> ofColumns(List<SchemaElement> schema) {
        List<PaddedRuns> columns = new ArrayList<>();
        Iterator<SchemaElement> elements = schema.iterator();
        new PaddedRuns(0, 0).addLeaves(elements.next(), elements, columns);
        return columns;
    }

    private void addLeaves(SchemaElement element, Iterator<SchemaElement> following, List<PaddedRuns> columns) {
        if (element.getNum_children() == 0) {
            columns.add(this);
        }
        for (int i = 0; i < element.getNum_children(); i++) {
            SchemaElement child = following.next();
            FieldRepetitionType repetition = child.getRepetition_type();
            new PaddedRuns(
                            maxRepetition + (repetition == FieldRepetitionType.REPEATED ? 1 : 0),
                            maxDefinition + (repetition == FieldRepetitionType.REQUIRED ? 0 : 1))
                    .addLeaves(child, following, columns);
        }
    }

    /** Reads the part of an uncompressed page that has runs: its levels, and any indexes into a dictionary. */
    Start trim(DataPageHeader header, InputStream page) throws IOException {
        ByteArrayOutputStream start = new ByteArrayOutputStream();
        int read = 0;
        for (int maxLevel : new int[] {maxRepetition, maxDefinition}) {
            if (maxLevel > 0) {
                ByteBuffer length =
                        ByteBuffer.wrap(page.readNBytes(Integer.BYTES)).order(ByteOrder.LITTLE_ENDIAN);
                byte[] runs = page.readNBytes(length.getInt(0));
                int bitWidth = Integer.SIZE - Integer.numberOfLeadingZeros(maxLevel);
                byte[] trimmed = trim(runs, 0, bitWidth, header.getNum_values());
                start.writeBytes(length.putInt(0, trimmed.length).array());
                start.writeBytes(trimmed);
                read += Integer.BYTES + runs.length;
            }
        }
        byte[] indexes = DICTIONARIES.contains(header.getEncoding()) ? page.readAllBytes() : new byte[0];
        if (indexes.length > 0) {
            start.writeBytes(trim(indexes, 1, indexes[0], header.getNum_values()));
        }
        return new Start(start.toByteArray(), read + indexes.length);
    }

    /** A run starts with its length times two, as a varint, plus one if it is bit-packed and counts groups. */
    private static byte[] trim(byte[] runs, int from, int bitWidth, int values) {
        int at = from;
        int left = values;
        while (at < runs.length && (runs[at] & 1) == 0) {
            int header = 0;
            int shift = 0;
            do {
                header |= (runs[at] & 0x7F) << shift;
                shift += 7;
            } while (runs[at++] < 0);
            left -= header >>> 1;
            at += (bitWidth + Byte.SIZE - 1) / Byte.SIZE;
        }
        int groups = (left + GROUP_VALUES - 1) / GROUP_VALUES;
        if (at >= runs.length || groups >= runs[at] >> 1) {
            return runs;
        }
        byte[] trimmed = Arrays.copyOf(runs, at + 1 + groups * bitWidth);
        trimmed[at] = (byte) (groups << 1 | 1);
        return trimmed;
    }
}
