package dev.forebay.sources.kafka.format;

import org.jspecify.annotations.Nullable;

/**
 * Reads the bytes of one topic's records. Bytes that cannot be read are refused with an error of the kind {@code USER}; any
 * other error says nothing about the record.
 */
public interface RecordFormat {
    Change read(byte[] value);

    /** A map if the key has named fields, a list if it has several with no names, and else one value. */
    @Nullable
    Object readKey(byte[] key);

    /** The key for a column of text. */
    String keyText(byte[] key);
}
