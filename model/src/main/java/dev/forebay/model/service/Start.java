package dev.forebay.model.service;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Position;
import dev.forebay.model.value.Values;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/** Where a subscription begins. {@code toString} gives what {@link #parse} reads. */
public sealed interface Start {
    /** Reads {@code snapshot}, {@code earliest}, {@code latest}, a position, or a timestamp (UTC if it has no zone). */
    static Start parse(String text) {
        for (Named named : Named.values()) {
            if (named.name().equalsIgnoreCase(text)) {
                return named;
            }
        }
        if (text.matches("p\\d.*")) {
            return new At(Position.parse(text));
        }
        try {
            return new Since((Instant) Values.coerce(ColumnType.Scalar.TIMESTAMPTZ, text));
        } catch (ForebayException notATime) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "Cannot start from '" + text + "': give snapshot, earliest, latest, a timestamp or a position",
                    notATime);
        }
    }

    enum Named implements Start {
        /** The snapshot's rows, with NULL in every change column but {@code _op}, then each change after it. */
        SNAPSHOT,
        /** The oldest change that is still kept. */
        EARLIEST,
        LATEST;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    record At(Position position) implements Start {
        @Override
        public String toString() {
            return position.toString();
        }
    }

    /** The changes that were acknowledged at or after a time. */
    record Since(Instant time) implements Start {
        public Since {
            time = time.truncatedTo(ChronoUnit.MICROS);
        }

        @Override
        public String toString() {
            return time.toString();
        }
    }
}
