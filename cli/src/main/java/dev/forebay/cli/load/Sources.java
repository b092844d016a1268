package dev.forebay.cli.load;

import dev.forebay.cli.terminal.UsageException;
import dev.forebay.ingest.FileFormat;
import dev.forebay.ingest.ParquetFolder;
import dev.forebay.ingest.ReadOptions;
import dev.forebay.ingest.RowFile;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;

/** The files of one load, and the file for its rejects. Each is opened in its turn, so that there may be thousands. */
final class Sources implements AutoCloseable {
    static final String STANDARD_INPUT = "-";

    private final Path scratch = Path.of(System.getProperty("java.io.tmpdir"));
    private final List<Source> files = new ArrayList<>();
    private final Optional<FileFormat> format;
    private final ReadOptions options;
    private final Optional<RejectsFile> rejects;

    private record Source(String name, Optional<ParquetFolder> folder) {}

    /** Looks at every name first, since a slip in the last should not cost the time that the others take. */
    Sources(List<String> names, Optional<FileFormat> format, ReadOptions options, Optional<Path> rejectsPath)
            throws IOException {
        this.format = format;
        this.options = options;
        for (String name : names) {
            if (name.equals(STANDARD_INPUT) || (Files.exists(Path.of(name)) && !Files.isDirectory(Path.of(name)))) {
                files.add(new Source(name, Optional.empty()));
            } else if (Files.isDirectory(Path.of(name))) {
                ParquetFolder folder = new ParquetFolder(Path.of(name), scratch);
                folder.files().forEach(file -> files.add(new Source(file.toString(), Optional.of(folder))));
            } else {
                throw new ForebayException(ErrorCode.INVALID_FILE, name + ": No such file or directory");
            }
        }
        if (rejectsPath.isPresent()) {
            checkIsNoInput(rejectsPath.get());
        }
        rejects = rejectsPath.map(RejectsFile::new);
    }

    int count() {
        return files.size();
    }

    Optional<RejectsFile> rejects() {
        return rejects;
    }

    RowFile open(int index) {
        Source source = files.get(index);
        RowFile file = source.folder
                .map(folder -> folder.open(Path.of(source.name)))
                .orElseGet(() -> source.name.equals(STANDARD_INPUT)
                        ? RowFile.of(System.in, describe(index), scratch)
                        : RowFile.of(Path.of(source.name), scratch));
        format.ifPresent(file::as);
        rejects.ifPresent(file::rejectingTo);
        return file.with(options);
    }

    /** Those of the first file, which is open, or of the whole folder that it is in. */
    List<TableSpec.ColumnSpec> inferColumns(RowFile first, BufferAllocator allocator) {
        return files.get(0)
                .folder
                .map(folder -> folder.inferColumns(allocator))
                .orElseGet(() -> first.inferColumns(allocator));
    }

    String name(int index) {
        return files.get(index).name;
    }

    String describe(int index) {
        return name(index).equals(STANDARD_INPUT) ? "standard input" : name(index);
    }

    @Override
    public void close() {
        rejects.ifPresent(RejectsFile::close);
    }

    /** It is about to be emptied. {@code --rejects *.csv} would else take the first of the files. */
    private void checkIsNoInput(Path path) throws IOException {
        if (!Files.isRegularFile(path)) {
            return;
        }
        for (Source source : files) {
            if (!source.name.equals(STANDARD_INPUT) && Files.isSameFile(path, Path.of(source.name))) {
                throw new UsageException("--rejects %s is also a file to load".formatted(path));
            }
        }
        if (!RejectsFile.mayReplace(path)) {
            throw new UsageException(
                    "--rejects %s exists and is no list of rejects; name another file".formatted(path));
        }
    }
}
