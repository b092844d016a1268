package dev.forebay.tableserver;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.table.Watermark;
import java.nio.ByteBuffer;

/**
 * How far a table that is fed from elsewhere has read its sources. It is logged with the rows that came of them, so the
 * two never disagree.
 *
 * @param text as its writer spells it
 * @param watermark that of the sources, which the table takes over
 * @param schemaVersion of those rows
 * @param changes how many the table had after them
 */
public record Bookmark(String text, Watermark watermark, int schemaVersion, long changes) {
    public static final Bookmark NONE = new Bookmark("", Watermark.NONE, 0, 0);

    public Bookmark after(long tablesChanges) {
        return new Bookmark(text, watermark, schemaVersion, tablesChanges);
    }

    /** No bytes for none. */
    public byte[] encode() {
        byte[] spelled = text.getBytes(UTF_8);
        return equals(NONE)
                ? new byte[0]
                : ByteBuffer.allocate(28 + spelled.length)
                        .putLong(watermark.micros())
                        .putLong(watermark.completeMicros())
                        .putInt(schemaVersion)
                        .putLong(changes)
                        .put(spelled)
                        .array();
    }

    public static Bookmark decode(byte[] encoded) {
        if (encoded.length == 0) {
            return NONE;
        }
        ByteBuffer in = ByteBuffer.wrap(encoded);
        Watermark watermark = new Watermark(in.getLong(), in.getLong());
        int schemaVersion = in.getInt();
        long changes = in.getLong();
        return new Bookmark(UTF_8.decode(in).toString(), watermark, schemaVersion, changes);
    }
}
