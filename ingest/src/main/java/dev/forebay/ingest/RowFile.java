package dev.forebay.ingest;

import static java.util.Objects.requireNonNull;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableSpec;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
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
    /** A stream of CSV up to this size is kept in memory for its passes, and a longer one in the scratch folder. */
    private static final int MAX_HELD_BYTES = 256 << 10;

    private final String name;
    private final Path scratchFolder;
    private final List<Path> copies = new ArrayList<>();
    private final List<BufferAllocator> batchMemories = new ArrayList<>();
    private final List<Contents> passesAhead = new ArrayList<>();
    private @Nullable Path file;
    private byte @Nullable [] held;
    private @Nullable CsvFile csv;
    private ReadOptions options = ReadOptions.ofFlags(Map.of());
    private BadRows badRows = BadRows.refused();
    private Map<String, Optional<String>> pathValues = Map.of();
    private boolean inferred;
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

    /** Settles what a text file leaves open. */
    public RowFile with(ReadOptions given) {
        options = given;
        return this;
    }

    /**
     * Leaves out each row that cannot be stored, and hands it to {@code rejects}, where it would else be refused. What is
     * wrong or ambiguous about the whole file is still refused.
     */
    public RowFile rejectingTo(Consumer<Reject> rejects) {
        badRows = BadRows.reported(name, rejects);
        return this;
    }

    /** Gives every row of a Parquet file these values, by their text. */
    RowFile withPathValues(Map<String, Optional<String>> values) {
        pathValues = values;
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
            FileFormat format = keep();
            Contents contents = open();
            Map<String, ColumnType> types = switch (format) {
                case CSV, TSV -> {
                    CsvFile text = csv(format, column -> false);
                    yield Inference.ofCsv(
                            text,
                            text.records(contents, badRows.unreported()),
                            Optional.ofNullable(contents.isGzipped() ? null : file));
                }
                case JSON -> Inference.ofJson(new JsonObjects(contents, options));
                case PARQUET, ARROW -> {
                    try (ForeignBatches batches = openBatches(contents, format, allocator)) {
                        yield batches.columnTypes();
                    }
                }
            };
            inferred = true;
            pathValues.forEach((column, text) -> {
                if (types.keySet().stream().noneMatch(column::equalsIgnoreCase)) {
                    ScalarGuess guess = new ScalarGuess();
                    text.ifPresent(guess::addLiteral);
                    types.put(column, guess.type());
                }
            });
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
        return read(table, badRows, allocator);
    }

    /** As {@link #read}, but rows that are left out are not reported yet. */
    BatchStream rehearse(TableDefinition table, BufferAllocator allocator) {
        return read(table, badRows.unreported(), allocator);
    }

    private BatchStream read(TableDefinition table, BadRows misfits, BufferAllocator allocator) {
        try {
            Contents contents = open();
            FileFormat format = contents.peek(1).length == 0 ? FileFormat.JSON : contents.detect(hint);
            BatchStream rows = switch (format) {
                case CSV, TSV -> new TextBatches(table, csvReader(table, contents, format, misfits), allocator);
                case JSON ->
                    new TextBatches(
                            table, new JsonRowReader(table, new JsonObjects(contents, options), misfits), allocator);
                case PARQUET, ARROW ->
                    new ConformedBatches(
                            table, name, openBatches(contents, format, allocator), pathValues, misfits, allocator);
            };
            return new BoundedBatches(
                    table, misfits.areLeftOut() ? new KeptRows(rows, misfits, allocator) : rows, allocator);
        } catch (IOException failure) {
            throw Refusals.unreadable(name, failure);
        }
    }

    /** How much of the current pass has been read, from 0 to 1. Empty for a stream of unknown length. */
    public OptionalDouble progress() {
        double fraction = fractionRead.getAsDouble();
        return Double.isNaN(fraction) ? OptionalDouble.empty() : OptionalDouble.of(Math.min(fraction, 1));
    }

    /** What was skipped or guessed in the text that has been read, as sentences. */
    public List<String> notes() {
        return csv == null ? List.of() : csv.notes();
    }

    /** Closes the stream, and removes temporary copies. */
    @Override
    public void close() {
        try (InputStream unread = stream;
                Contents last = pass) {
            passesAhead.forEach(Contents::close);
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
            if (file == null && held == null) {
                keep(open());
            }
            return open().detect(hint);
        } catch (IOException failure) {
            throw Refusals.unreadable(name, failure);
        }
    }

    /** Those of the file's fields that mean no column of the table. */
    List<String> unknownTo(TableDefinition table, List<String> fields) {
        FieldMatcher matcher = new FieldMatcher(table);
        return (csv == null ? fields : new HeaderNames(table, matcher).resolve(fields))
                .stream().filter(field -> !matcher.knows(field)).toList();
    }

    /** The fields of a Parquet file with their types. One that has no type of its own, only NULLs, is left empty. */
    Map<String, Optional<ColumnType>> parquetColumns(BufferAllocator allocator) {
        try (ForeignBatches batches = openBatches(open(), FileFormat.PARQUET, allocator)) {
            Schema schema = batches.reader().getVectorSchemaRoot().getSchema();
            Map<String, Optional<ColumnType>> columns = new LinkedHashMap<>();
            batches.columnTypes()
                    .forEach((column, type) -> columns.put(
                            column,
                            Optional.of(type)
                                    .filter(any -> !(schema.findField(column).getType() instanceof ArrowType.Null))));
            return columns;
        } catch (IOException failure) {
            throw Refusals.unreadable(name, failure);
        }
    }

    private CsvRowReader csvReader(TableDefinition table, Contents opened, FileFormat format, BadRows misfits)
            throws IOException {
        Contents contents = opened;
        if (file == null && held == null) {
            keep(opened);
            contents = open();
        }
        CsvFile text = csv(format, new HeaderNames(table, new FieldMatcher(table))::knows);
        CsvRecords records = text.records(contents, misfits);
        return new CsvRowReader(table, records, new ColumnHabits(text, records, inferred), misfits);
    }

    /** All passes must agree on the header, so the first decides. */
    private CsvFile csv(FileFormat format, Predicate<String> isColumn) {
        csv = csv == null ? new CsvFile(name, format, options, this::openAhead, isColumn) : csv;
        return csv;
    }

    /** Makes a stream fit to be read many times. */
    private void keep(Contents contents) throws IOException {
        byte[] start = contents.peek(MAX_HELD_BYTES);
        if (start.length < MAX_HELD_BYTES) {
            held = start;
        } else {
            file = copy(contents);
        }
    }

    private Contents open() throws IOException {
        boolean isKept = file != null || held != null;
        if (!isKept && pass != null) {
            throw new IllegalStateException("A stream can be read only once");
        }
        if (pass != null) {
            pass.close();
        }
        double size = file != null ? (double) Files.size(file) : held != null ? held.length : Double.NaN;
        stream = isKept ? openKept() : requireNonNull(stream);
        Contents contents = new Contents(stream, name, maxBytes);
        pass = contents;
        fractionRead = () -> contents.storedBytesRead() / size;
        return contents;
    }

    private Contents openAhead() {
        try {
            Contents contents = new Contents(openKept(), name, maxBytes);
            passesAhead.add(contents);
            return contents;
        } catch (IOException failure) {
            throw Refusals.unreadable(name, failure);
        }
    }

    private InputStream openKept() throws IOException {
        return file != null ? Files.newInputStream(file) : new ByteArrayInputStream(requireNonNull(held));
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
