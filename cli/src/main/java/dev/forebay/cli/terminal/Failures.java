package dev.forebay.cli.terminal;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** Words for the failures of files, whose own messages are often a bare path. */
public final class Failures {
    private Failures() {}

    public static ForebayException explain(Exception failure) {
        Exception cause = failure instanceof UncheckedIOException unchecked ? unchecked.getCause() : failure;
        if (!(cause instanceof IOException)) {
            return ForebayException.from(failure);
        }
        String reason = "";
        if (cause instanceof NoSuchFileException) {
            reason = ": No such file or directory";
        } else if (cause instanceof AccessDeniedException) {
            reason = ": Permission denied";
        } else if (cause instanceof FileAlreadyExistsException) {
            reason = ": Not a directory";
        }
        return new ForebayException(ErrorCode.INVALID_FILE, cause.getMessage() + reason, cause);
    }
}
