package dev.forebay.node;

import com.github.luben.zstd.Zstd;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Searches files as they lie on disk, and whatever Parquet and Zstandard they hold anywhere inside them. */
final class DecodedFiles {
    private static final String ZSTANDARD_MAGIC =
            new String(HexFormat.of().parseHex("28b52ffd"), StandardCharsets.ISO_8859_1);
    private static final String PARQUET_MAGIC = "PAR1";

    private DecodedFiles() {}

    /** The files under a folder that hold this ASCII text. */
    static List<String> holding(String text, Path folder, Path scratch) throws IOException, SQLException {
        List<String> found = new ArrayList<>();
        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:")) {
            for (Map.Entry<Path, String> entry : contents(folder).entrySet()) {
                Path file = entry.getKey();
                String bytes = entry.getValue();
                if (bytes.contains(text)
                        || decompressed(bytes).contains(text)
                        || parquetRows(bytes, duckDb, scratch).contains(text)) {
                    found.add(folder.relativize(file).toString());
                }
            }
        }
        return found;
    }

    /** Starts again if background work removes a file meanwhile. */
    private static Map<Path, String> contents(Path folder) throws IOException {
        Map<Path, String> contents = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(folder)) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                contents.put(file, Files.readString(file, StandardCharsets.ISO_8859_1));
            }
            return contents;
        } catch (NoSuchFileException | UncheckedIOException removed) {
            return contents(folder);
        }
    }

    private static String decompressed(String bytes) {
        StringBuilder frames = new StringBuilder();
        for (int at = bytes.indexOf(ZSTANDARD_MAGIC); at >= 0; at = bytes.indexOf(ZSTANDARD_MAGIC, at + 1)) {
            byte[] rest = bytes.substring(at).getBytes(StandardCharsets.ISO_8859_1);
            byte[] frame = Arrays.copyOf(rest, (int) Zstd.findFrameCompressedSize(rest));
            frames.append(new String(
                    Zstd.decompress(frame, (int) Zstd.getFrameContentSize(frame)), StandardCharsets.ISO_8859_1));
        }
        return frames.toString();
    }

    private static String parquetRows(String bytes, Connection duckDb, Path scratch) throws IOException, SQLException {
        int start = bytes.indexOf(PARQUET_MAGIC);
        if (start < 0) {
            return "";
        }
        Path copy = Files.createTempFile(scratch, "rows", ".parquet");
        Files.writeString(
                copy,
                bytes.substring(start, bytes.lastIndexOf(PARQUET_MAGIC) + PARQUET_MAGIC.length()),
                StandardCharsets.ISO_8859_1);
        try (Statement statement = duckDb.createStatement();
                ResultSet rows = statement.executeQuery(
                        "SELECT coalesce(string_agg(CAST(r AS VARCHAR)), '') FROM read_parquet('" + copy + "') AS r")) {
            rows.next();
            return rows.getString(1);
        }
    }
}
