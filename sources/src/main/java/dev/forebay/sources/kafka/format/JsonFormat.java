package dev.forebay.sources.kafka.format;

import org.jspecify.annotations.Nullable;

/** Each value is a row, as a JSON object. */
public final class JsonFormat implements RecordFormat {
    @Override
    public Change read(byte[] value) {
        return Change.insert(Fields.untyped(JsonTree.object(JsonTree.parse(value))));
    }

    /** A key that does not look like JSON is the text of one value. */
    @Override
    public @Nullable Object readKey(byte[] key) {
        return key.length > 0 && "{[\"".indexOf(key[0]) >= 0 ? JsonTree.parse(key) : keyText(key);
    }

    @Override
    public String keyText(byte[] key) {
        return Cells.text(key, "its key");
    }
}
