package dev.forebay.cli.load;

import dev.forebay.ingest.FileFormat;
import dev.forebay.ingest.RowFile;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The files of one load. Each is opened in its turn, so that there may be thousands. */
record Sources(List<String> names, Optional<FileFormat> format) {
    static final String STANDARD_INPUT = "-";

    /** A slip in the last name should not cost the time that the others take. */
    Sources {
        for (String name : names) {
            if (!name.equals(STANDARD_INPUT) && !Files.exists(Path.of(name))) {
                throw new ForebayException(ErrorCode.INVALID_FILE, name + ": No such file or directory");
            }
        }
    }

    RowFile open(int index) {
        Path scratch = Path.of(System.getProperty("java.io.tmpdir"));
        RowFile file = names.get(index).equals(STANDARD_INPUT)
                ? RowFile.of(System.in, describe(index), scratch)
                : RowFile.of(Path.of(names.get(index)), scratch);
        return format.map(file::as).orElse(file);
    }

    String describe(int index) {
        return names.get(index).equals(STANDARD_INPUT) ? "standard input" : names.get(index);
    }
}
