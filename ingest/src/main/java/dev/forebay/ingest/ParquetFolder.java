package dev.forebay.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableSpec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;

/** The Parquet files under a folder, in the order of their paths, with the values that folders like {@code day=7} name. */
public final class ParquetFolder {
    private static final int MAX_FILES = 100_000;
    private static final int MAX_DEPTH = 32;
    private static final String NULL_VALUE = "__HIVE_DEFAULT_PARTITION__";
    private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");

    private final Path root;
    private final Path scratchFolder;
    private final List<Path> files = new ArrayList<>();

    private record Found(String name, Optional<ColumnType> type, Path file) {}

    /** Lists the files, and refuses a folder that holds anything else than them and the markers of their writers. */
    public ParquetFolder(Path root, Path scratchFolder) {
        this.root = root;
        this.scratchFolder = scratchFolder;
        try {
            list(root, 0);
        } catch (IOException failure) {
            throw Refusals.unreadable(root.toString(), failure);
        }
        if (files.isEmpty()) {
            throw Refusals.invalidFile(root.toString(), "the folder holds no Parquet file");
        }
    }

    public List<Path> files() {
        return List.copyOf(files);
    }

    /** One of {@link #files}, whose rows will have the values of its path. */
    public RowFile open(Path file) {
        return RowFile.of(file, scratchFolder).as(FileFormat.PARQUET).withPathValues(pathValues(file));
    }

    /** The columns of all the files, then those of the paths, each with a type that holds all its values. */
    public List<TableSpec.ColumnSpec> inferColumns(BufferAllocator allocator) {
        Map<String, Found> columns = new LinkedHashMap<>();
        Map<String, String> pathNames = new LinkedHashMap<>();
        Map<String, ScalarGuess> guesses = new HashMap<>();
        for (Path file : files) {
            try (RowFile rows = RowFile.of(file, scratchFolder)) {
                rows.parquetColumns(allocator)
                        .forEach((name, type) ->
                                columns.merge(Names.fold(name), new Found(name, type, file), ParquetFolder::merge));
            }
            pathValues(file).forEach((name, text) -> {
                pathNames.putIfAbsent(Names.fold(name), name);
                ScalarGuess guess = guesses.computeIfAbsent(Names.fold(name), any -> new ScalarGuess());
                text.filter(value -> !PathColumns.marksNull(value)).ifPresent(guess::addLiteral);
            });
        }
        pathNames.forEach((folded, name) -> columns.putIfAbsent(
                folded, new Found(name, Optional.ofNullable(guesses.get(folded)).map(ScalarGuess::type), root)));
        Map<String, ColumnType> types = new LinkedHashMap<>();
        columns.values().forEach(column -> types.put(column.name, column.type.orElse(ColumnType.Scalar.VARCHAR)));
        return Inference.columns(root.toString(), types);
    }

    private static Found merge(Found known, Found next) {
        if (known.type.isEmpty() || next.type.isEmpty()) {
            return known.type.isEmpty() ? new Found(known.name, next.type, next.file) : known;
        }
        ColumnType type = CommonTypes.of(known.type.get(), next.type.get())
                .orElseThrow(() -> Refusals.invalidFile(
                        next.file.toString(),
                        "its column '%s' is %s, but in %s it is %s, and no type holds both exactly; create the table first"
                                .formatted(next.name, next.type.get(), known.file, known.type.get())));
        return type.equals(known.type.get()) ? known : new Found(known.name, Optional.of(type), next.file);
    }

    private void list(Path folder, int depth) throws IOException {
        if (depth > MAX_DEPTH) {
            throw Refusals.invalidFile(folder.toString(), "it lies more than %d folders deep".formatted(MAX_DEPTH));
        }
        List<Path> entries;
        try (Stream<Path> listed = Files.list(folder)) {
            entries = listed.sorted().toList();
        }
        for (Path entry : entries) {
            String name = entry.getFileName().toString();
            refuseTableFormats(folder, name);
            boolean isFolder = Files.isDirectory(entry);
            if (name.startsWith(".") || (name.startsWith("_") && !(isFolder && name.contains("=")))) {
                continue;
            }
            if (isFolder) {
                list(entry, depth + 1);
            } else if (Files.size(entry) > 0 || name.endsWith(".parquet")) {
                add(entry);
            }
        }
    }

    /** Such a folder also holds rows that were replaced or deleted, which only its log tells from the rest. */
    private static void refuseTableFormats(Path folder, String entry) {
        if (entry.equals(".hoodie") || entry.startsWith(".hoodie_partition_metadata")) {
            throw Refusals.invalidFile(folder.toString(), "it belongs to a Hudi table; use CALL adopt");
        }
        if (entry.equals("_delta_log") || entry.endsWith(".metadata.json")) {
            throw Refusals.invalidFile(
                    folder.toString(),
                    "it belongs to a Delta or Iceberg table; export its rows to plain Parquet first");
        }
    }

    private void add(Path file) throws IOException {
        try (InputStream bytes = Files.newInputStream(file)) {
            if (!new String(bytes.readNBytes(4), ISO_8859_1).equals("PAR1")) {
                throw Refusals.invalidFile(
                        file.toString(),
                        "it is not Parquet, and a folder may hold nothing else; name the files to load");
            }
        }
        if (files.size() == MAX_FILES) {
            throw Refusals.invalidFile(
                    root.toString(), "it holds more than %d files; load it in parts".formatted(MAX_FILES));
        }
        files.add(file);
    }

    /** The folder itself counts too, so that one partition can be loaded alone. */
    private Map<String, Optional<String>> pathValues(Path file) {
        Path whole = file.toAbsolutePath().normalize();
        int first = root.toAbsolutePath().normalize().getNameCount();
        while (first > 0 && whole.getName(first - 1).toString().indexOf('=') > 0) {
            first--;
        }
        Map<String, Optional<String>> values = new LinkedHashMap<>();
        for (int i = first; i < whole.getNameCount() - 1; i++) {
            String[] parts = whole.getName(i).toString().split("=", 2);
            if (parts.length == 2 && !parts[0].isEmpty()) {
                String name = unescape(parts[0]);
                if (values.keySet().stream().anyMatch(name::equalsIgnoreCase)) {
                    throw Refusals.invalidFile(file.toString(), "its path names column '%s' twice".formatted(name));
                }
                values.put(name, Optional.of(unescape(parts[1])).filter(value -> !value.equals(NULL_VALUE)));
            }
        }
        return values;
    }

    /** Hive escapes single characters, and Arrow and DuckDB the bytes of UTF-8. For none of them is a plus a space. */
    private static String unescape(String text) {
        return ESCAPES.matcher(text).replaceAll(escapes -> {
            byte[] bytes = HexFormat.of().parseHex(escapes.group().replace("%", ""));
            try {
                return Matcher.quoteReplacement(
                        UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
            } catch (CharacterCodingException singleCharacters) {
                return Matcher.quoteReplacement(new String(bytes, ISO_8859_1));
            }
        });
    }
}
