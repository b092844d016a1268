package dev.forebay.model.direct;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.segment.SegmentFormat;
import dev.forebay.model.value.Values;
import java.io.Serializable;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names one direct write. It holds the time limit, so a file's name alone tells when the file may go. */
public record DirectWriteId(long expiresAtSeconds, UUID unique) implements Serializable {
    private static final Pattern FORM = Pattern.compile("(\\d{1,12})-([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})");

    /** Reads what {@link #toString} wrote. */
    public static DirectWriteId parse(String text) {
        return tryToParse(text)
                .orElseThrow(() -> new ForebayException(
                        ErrorCode.INVALID_ARGUMENT, Values.describe(text) + " is not the id of a direct write"));
    }

    /** The write that a file belongs to. */
    public static Optional<DirectWriteId> ofFile(String name) {
        return tryToParse(name.substring(0, Math.max(0, name.indexOf('.'))));
    }

    /** An empty file, which is there from the write's beginning to its commit or abort. */
    public String openingFileName() {
        return this + ".open";
    }

    public String fileName(StagedFile file) {
        return this + "." + SegmentFormat.fileName(file.shard(), file.id());
    }

    public boolean hasExpired(Instant now) {
        return now.getEpochSecond() > expiresAtSeconds;
    }

    @Override
    public String toString() {
        return expiresAtSeconds + "-" + unique;
    }

    private static Optional<DirectWriteId> tryToParse(String text) {
        Matcher parts = FORM.matcher(text);
        return parts.matches()
                ? Optional.of(new DirectWriteId(Long.parseLong(parts.group(1)), UUID.fromString(parts.group(2))))
                : Optional.empty();
    }
}
