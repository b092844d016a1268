package dev.forebay.ingest;

import dev.forebay.model.table.Names;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The formats that rows can be loaded from. Each may also be gzipped. */
public enum FileFormat {
    CSV("csv", "text/csv application/csv"),
    TSV("tsv tab", "text/tab-separated-values"),
    /** JSON Lines, an array of objects, or objects one after another. */
    JSON("json jsonl ndjson", "application/x-ndjson application/json application/jsonl application/ndjson"),
    PARQUET("parquet", "application/vnd.apache.parquet application/x-parquet"),
    /** Arrow IPC, as a file or a stream. */
    ARROW("arrow arrows feather ipc", "application/vnd.apache.arrow.stream application/vnd.apache.arrow.file");

    private final List<String> extensions;
    private final List<String> mediaTypes;

    FileFormat(String extensions, String mediaTypes) {
        this.extensions = List.of(extensions.split(" "));
        this.mediaTypes = List.of(mediaTypes.split(" "));
    }

    /** By an extension such as {@code jsonl}, or a file name that ends in one, with or without {@code .gz}. */
    public static Optional<FileFormat> ofName(String name) {
        String plain = Names.fold(name).replaceFirst("\\.gz$", "");
        String extension = plain.substring(plain.lastIndexOf('.') + 1);
        return Arrays.stream(values())
                .filter(format -> format.extensions.contains(extension))
                .findFirst();
    }

    /** By a media type in lower case and with no parameters. */
    public static Optional<FileFormat> ofMediaType(String mediaType) {
        return Arrays.stream(values())
                .filter(format -> format.mediaTypes.contains(mediaType))
                .findFirst();
    }

    public String mediaType() {
        return mediaTypes.get(0);
    }
}
