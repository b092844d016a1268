package dev.forebay.model.direct;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.List;
import java.util.Optional;

/** @param files in the order in which their rows are to be stored */
public record DirectCommit(DirectWriteId write, List<StagedFile> files, Effect effect, Optional<Epoch> epoch) {
    public static final int MAX_FILES = 100_000;

    public DirectCommit {
        files = List.copyOf(files);
        if (files.size() > MAX_FILES) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "A direct write may have %d files, not %d; use fewer tasks, or split it"
                            .formatted(MAX_FILES, files.size()));
        }
        if (files.stream().map(write::fileName).distinct().count() < files.size()) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "The commit of write " + write + " names a file twice");
        }
    }
}
