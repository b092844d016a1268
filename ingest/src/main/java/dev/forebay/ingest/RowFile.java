package dev.forebay.ingest;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableSpec;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.DoubleSupplier;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/**
 * Rows in a file or a stream of any {@link FileFormat}, read in bounded memory. For one thread at a time.
 *
 * <pre>{@code
 * try (RowFile file = RowFile.of(path, scratch);
 *         BatchStream rows = file.read(table, allocator)) {
 *     while (rows.next()) {
 *         write.add(rows.batch());
 *     }
 * }
 * }</pre>
 */
public final class RowFile implements AutoCloseable {
    private final String name;
    private final Path scratchFolder;
    private final List<Path> copies = new ArrayList<>();
    private final List<BufferAllocator> batchMemories = new ArrayList<>();
    private @Nullable Path file;
    private @Nullable InputStream stream;
    private Optional<FileFormat> hint = Optional.empty();
    private long maxBytes = Long.MAX_VALUE;
    private @Nullable Contents pass;
    private DoubleSupplier fractionRead = () -> Double.NaN;

    private RowFile(String name, Path scratchFolder) {
        this.name = name;
        this.scratchFolder = scratchFolder;
    }

    /** The format comes from the file's first bytes and its name. Temporary copies go to {@code scratchFolder}. */
    public static RowFile of(Path file, Path scratchFolder) {
        RowFile rows = new RowFile(file.toString(), scratchFolder);
        rows.hint = FileFormat.ofName(file.toString());
        if (Files.isDirectory(file)) {
            throw Refusals.invalidFile(rows.name, "it is a folder; name the files in it");
        }
        if (Files.isRegularFile(file)) {
            rows.file = file;
            return rows;
        }
        try {
            rows.stream = Files.newInputStream(file);
            return rows;
        } catch (IOException failure) {
            throw Refusals.unreadable(rows.name, failure);
        }
    }

    /** Takes over {@code stream}, which messages call {@code name}. The format comes from its first bytes. */
    public static RowFile of(InputStream stream, String name, Path scratchFolder) {
        RowFile rows = new RowFile(name, scratchFolder);
        rows.stream = stream;
        return rows;
    }

    /** Names the format. Parquet and Arrow are still known by their first bytes. */
    public RowFile as(FileFormat format) {
        hint = Optional.of(format);
        return this;
    }

    /** Refuses more than this many bytes, counted after unzipping. */
    public RowFile limitedTo(long bytes) {
        maxBytes = bytes;
        return this;
    }

    /**
     * Columns that hold every value of the file. Text formats are read to their end for this; a stream is copied to the
     * scratch folder first, so that {@link #read} can follow.
     */
    public List<TableSpec.ColumnSpec> inferColumns(BufferAllocator allocator) {
        try {
            if (file == null) {
                file = copy(open());
            }
            Contents contents = open();
            FileFormat format = contents.detect(hint);
            Map<String, ColumnType> types = switch (format) {
                case CSV, TSV -> Inference.ofCsv(new CsvRecords(contents, format, name -> false));
                case JSON -> Inference.ofJson(new JsonObjects(contents));
                case PARQUET, ARROW -> {
                    try (ForeignBatches batches = openBatches(contents, format, allocator)) {
                        yield batches.columnTypes();
                    }
                }
            };
            return Inference.columns(name, types);
        } catch (IOException failure) {
            throw Refusals.unreadable(name, failure);
        }
    }

    /**
     * The rows in the file's order and the layout of {@link ArrowSchemas#forWrite}, in batches of a few MiB. Close the
     * result before this. An empty file has no rows.
     */
    public BatchStream read(TableDefinition table, BufferAllocator allocator) {
        try {
            Contents contents = open();
            FileFormat format = contents.peek(1).length == 0 ? FileFormat.JSON : contents.detect(hint);
            BatchStream rows = switch (format) {
                case CSV, TSV -> {
                    CsvRecords records = new CsvRecords(contents, format, new FieldMatcher(table)::knows);
                    yield new TextBatches(table, contents, new CsvRowReader(table, records), allocator);
                }
                case JSON ->
                    new TextBatches(table, contents, new JsonRowReader(table, new JsonObjects(contents)), allocator);
                case PARQUET, ARROW ->
                    new ConformedBatches(table, name, openBatches(contents, format, allocator), allocator);
            };
            return new BoundedBatches(table, rows, allocator);
        } catch (IOException failure) {
            throw Refusals.unreadable(name, failure);
        }
    }

    /** How much of the current pass has been read, from 0 to 1. Empty for a stream of unknown length. */
    public OptionalDouble progress() {
        double fraction = fractionRead.getAsDouble();
        return Double.isNaN(fraction) ? OptionalDouble.empty() : OptionalDouble.of(Math.min(fraction, 1));
    }

    /** Closes the stream, and removes temporary copies. */
    @Override
    public void close() {
        try (InputStream unread = stream;
                Contents last = pass) {
            for (Path copy : copies) {
                Files.deleteIfExists(copy);
            }
            batchMemories.forEach(BufferAllocator::close);
        } catch (IOException failure) {
            throw Refusals.unreadable(name, failure);
        }
    }

    /** Makes it readable any number of times, and tells its format. */
    FileFormat keep() {
        try {
            file = file == null ? copy(open()) : file;
            return open().detect(hint);
        } catch (IOException failure) {
            throw Refusals.unreadable(name, failure);
        }
    }

    private Contents open() throws IOException {
        if (file == null && pass != null) {
            throw new IllegalStateException("A stream can be read only once");
        }
        if (pass != null) {
            pass.close();
        }
        double size = file == null ? Double.NaN : (double) Files.size(file);
        stream = file == null ? requireNonNull(stream) : Files.newInputStream(file);
        Contents contents = new Contents(stream, name, maxBytes);
        pass = contents;
        fractionRead = () -> contents.storedBytesRead() / size;
        return contents;
    }

    private ForeignBatches openBatches(Contents contents, FileFormat format, BufferAllocator parent)
            throws IOException {
        BufferAllocator allocator = BatchMemory.under(parent);
        batchMemories.add(allocator);
        if (format == FileFormat.ARROW && !contents.startsWith(IpcBatches.FILE_MAGIC)) {
            return IpcBatches.ofStream(contents, allocator);
        }
        // Both formats are read from their footers, so they need a plain file.
        boolean inPlace = !contents.isGzipped() && (format == FileFormat.ARROW || ParquetBatches.isLiteral(file));
        Path plain = file != null && inPlace ? file : copy(contents);
        ForeignBatches batches = format == FileFormat.ARROW
                ? IpcBatches.ofFile(plain, name, allocator)
                : new ParquetBatches(plain, name, allocator);
        fractionRead = batches::fractionRead;
        return batches;
    }

    private Path copy(Contents contents) {
        try {
            Files.createDirectories(scratchFolder);
            Path copy = Files.createTempFile(scratchFolder, "forebay-load-", "");
            copies.add(copy);
            try (OutputStream out = Files.newOutputStream(copy)) {
                contents.bytes().transferTo(out);
            }
            return copy;
        } catch (IOException failure) {
            throw new ForebayException(
                    ErrorCode.DISK_FULL,
                    "Cannot keep a temporary copy of %s in %s: %s".formatted(name, scratchFolder, failure.getMessage()),
                    failure);
        }
    }
}
