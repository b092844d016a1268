package dev.forebay.ingest;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import java.io.EOFException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** The wording of refusals that several formats share. */
final class Refusals {
    private Refusals() {}

    static ForebayException invalidFile(String name, String reason) {
        return new ForebayException(ErrorCode.INVALID_FILE, "Cannot read %s: %s".formatted(name, reason));
    }

    static ForebayException unreadable(String name, Exception cause) {
        String reason;
        if (cause instanceof NoSuchFileException) {
            reason = "there is no such file";
        } else if (cause instanceof AccessDeniedException) {
            reason = "permission is denied";
        } else if (cause instanceof EOFException) {
            reason = "it ends too early";
        } else {
            reason = Objects.requireNonNullElse(cause.getMessage(), "it is damaged");
        }
        return new ForebayException(ErrorCode.INVALID_FILE, "Cannot read %s: %s".formatted(name, reason), cause);
    }

    /** Says where a value is that was refused. */
    static ForebayException at(TableDefinition table, String place, String column, ForebayException cause) {
        return new RefusedCell(table, place, column, cause);
    }
}
