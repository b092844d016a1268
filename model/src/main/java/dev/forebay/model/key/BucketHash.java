package dev.forebay.model.key;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;

/**
 * The hash of Hudi's bucket index. Hudi does not hash a key's values: it reads them back out of the key's text, and
 * misreads some that hold commas and colons. A stock writer must find the same bucket, so this misreads them alike.
 */
final class BucketHash {
    private static final byte[] NULL = "__null__".getBytes(UTF_8);
    private static final byte[] EMPTY = "__empty__".getBytes(UTF_8);

    private final byte[][] fields;

    BucketHash(List<String> fieldNames) {
        fields = fieldNames.stream().map(name -> name.getBytes(UTF_8)).toArray(byte[][]::new);
    }

    /** {@code List.hashCode} of the values found, or of the whole text if none is. */
    int of(KeySpelling key) {
        int hash = 1;
        boolean found = false;
        boolean splits = key.indexOf(',', 0) >= 0 && key.indexOf(':', 0) >= 0;
        for (int start = 0; splits && start < key.length; ) {
            int colon = key.indexOf(':', start);
            int end = valueEnd(key, colon);
            if (isField(key, start, colon)) {
                boolean blank = key.matches(colon + 1, end, NULL) || key.matches(colon + 1, end, EMPTY);
                hash = 31 * hash + (blank ? 0 : key.stringHash(colon + 1, end));
                found = true;
            }
            start = end + 1;
        }
        return found ? hash : 31 + key.stringHash(0, key.length);
    }

    /** A value runs to the last comma before the first colon that follows a comma. */
    private static int valueEnd(KeySpelling key, int colon) {
        int lastComma = -1;
        for (int at = colon + 1; at < key.length; at++) {
            if (key.bytes[at] == ',') {
                lastComma = at;
            } else if (key.bytes[at] == ':' && lastComma >= 0) {
                return lastComma;
            }
        }
        return key.length;
    }

    private boolean isField(KeySpelling key, int from, int to) {
        for (byte[] field : fields) {
            if (key.matches(from, to, field)) {
                return true;
            }
        }
        return false;
    }
}
