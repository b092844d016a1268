package dev.forebay.lake.outside;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.lake.TestLake;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.layout.AvroSchemas;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.InstantTimes;
import dev.forebay.model.table.TableDefinition;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.avro.specific.SpecificDatumWriter;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.hudi.avro.model.HoodieCommitMetadata;
import org.apache.hudi.avro.model.HoodieDeleteRecord;
import org.apache.hudi.avro.model.HoodieDeleteRecordList;
import org.apache.hudi.avro.model.HoodieReplaceCommitMetadata;
import org.apache.hudi.avro.model.HoodieWriteStat;
import org.apache.hudi.common.table.log.block.HoodieLogBlock.HeaderMetadataType;
import org.apache.hudi.common.table.log.block.HoodieLogBlock.HoodieLogBlockType;

/** One write of another Hudi writer, made by hand so that it can be wrong in ways that Spark cannot be asked for. */
final class OtherWriter {
    final String instant;

    private final Path root;
    private final Map<String, List<HoodieWriteStat>> stats = new TreeMap<>();
    private final Map<String, List<String>> replaced = new TreeMap<>();
    private String action;
    private String schema;
    private String operation = "UPSERT";
    private String token = "1-2-3";

    OtherWriter(TestLake test, TableDefinition table) throws IOException {
        this(Path.of(test.lake.table(table).location()), table);
    }

    OtherWriter(Path root, TableDefinition table) throws IOException {
        this.root = root;
        action = table.isKeyed() ? "deltacommit" : "commit";
        schema = AvroSchemas.ofTable(table);
        instant = nextTime();
        Files.createFile(timeline().resolve(instant + "." + action + ".requested"));
    }

    static String bucket(int bucket) {
        return FileGroup.Id.ofBucket("", bucket).fileId();
    }

    OtherWriter withSchema(TableDefinition table) {
        schema = AvroSchemas.ofTable(table);
        return this;
    }

    OtherWriter withToken(String writeToken) {
        token = writeToken;
        return this;
    }

    OtherWriter as(String otherAction, String otherOperation) throws IOException {
        Files.move(
                timeline().resolve(instant + "." + action + ".requested"),
                timeline().resolve(instant + "." + otherAction + ".requested"));
        action = otherAction;
        operation = otherOperation;
        return this;
    }

    OtherWriter replacing(String partition, String fileId) {
        replaced.computeIfAbsent(partition, any -> new ArrayList<>()).add(fileId);
        return this;
    }

    Path log(String partition, String fileId, byte[]... blocks) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Stream.of(blocks).forEach(bytes::writeBytes);
        String name = ".%s_%s.log.%d_1-2-3"
                .formatted(
                        fileId,
                        instant,
                        stats.getOrDefault(partition, List.of()).size() + 1);
        return list(partition, fileId, name, "null", bytes.toByteArray());
    }

    /** @param previous the instant of the version that it rewrites, or the text {@code null} */
    Path base(String partition, String fileId, String previous, String query) throws IOException, SQLException {
        return list(partition, fileId, fileId + "_" + token + "_" + instant + ".parquet", previous, parquetOf(query));
    }

    byte[] parquet(String query) throws IOException, SQLException {
        return block(HoodieLogBlockType.PARQUET_DATA_BLOCK, Map.of(), parquetOf(query));
    }

    /** @param fields each as its name, a colon and its Avro type */
    byte[] avro(boolean partial, String fields, Object[]... rows) throws IOException {
        Schema record = new Schema.Parser()
                .parse(Stream.of(fields.split(" "))
                        .map(field -> "{\"name\":\"%s\",\"type\":[\"null\",\"%s\"]}"
                                .formatted((Object[]) field.split(":", 2)))
                        .collect(Collectors.joining(",", "{\"type\":\"record\",\"name\":\"r\",\"fields\":[", "]}")));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream content = new DataOutputStream(bytes);
        content.writeInt(3);
        content.writeInt(rows.length);
        for (Object[] row : rows) {
            GenericData.Record values = new GenericData.Record(record);
            IntStream.range(0, row.length).forEach(i -> values.put(i, row[i]));
            writeSized(content, encode(new GenericDatumWriter<>(record), values));
        }
        return block(
                HoodieLogBlockType.AVRO_DATA_BLOCK,
                Map.of(HeaderMetadataType.SCHEMA, record.toString(), HeaderMetadataType.IS_PARTIAL, "" + partial),
                bytes.toByteArray());
    }

    /** @param ordering one of Hudi's Avro wrappers */
    byte[] deletes(Object ordering, List<String> recordKeys) throws IOException {
        HoodieDeleteRecordList list = new HoodieDeleteRecordList(recordKeys.stream()
                .map(key -> new HoodieDeleteRecord(key, "", ordering))
                .toList());
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream content = new DataOutputStream(bytes);
        content.writeInt(3);
        writeSized(content, encode(new SpecificDatumWriter<>(HoodieDeleteRecordList.class), list));
        return block(HoodieLogBlockType.DELETE_BLOCK, Map.of(), bytes.toByteArray());
    }

    byte[] block(HoodieLogBlockType type, Map<HeaderMetadataType, String> more, byte[] content) throws IOException {
        Map<HeaderMetadataType, String> headers = new TreeMap<>(more);
        headers.putIfAbsent(HeaderMetadataType.INSTANT_TIME, instant);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream body = new DataOutputStream(bytes);
        body.writeInt(1);
        body.writeInt(List.of(HoodieLogBlockType.values()).indexOf(type));
        body.writeInt(headers.size());
        for (Map.Entry<HeaderMetadataType, String> header : headers.entrySet()) {
            body.writeInt(List.of(HeaderMetadataType.values()).indexOf(header.getKey()));
            writeSized(body, header.getValue().getBytes(UTF_8));
        }
        body.writeLong(content.length);
        body.write(content);
        body.writeInt(0);
        int length = bytes.size() + Long.BYTES;
        return ByteBuffer.allocate(length + 14)
                .put("#HUDI#".getBytes(UTF_8))
                .putLong(length)
                .put(bytes.toByteArray())
                .putLong(length + 6L)
                .array();
    }

    void complete() throws IOException {
        Map<String, String> extra = Map.of("schema", schema);
        complete(
                action.equals("replacecommit")
                        ? new HoodieReplaceCommitMetadata(stats, false, extra, 1, operation, replaced)
                        : new HoodieCommitMetadata(stats, false, extra, 1, operation));
    }

    void complete(SpecificRecordBase metadata) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataFileWriter<SpecificRecordBase> writer =
                new DataFileWriter<>(new SpecificDatumWriter<SpecificRecordBase>(metadata.getSchema()))) {
            writer.create(metadata.getSchema(), bytes).append(metadata);
        }
        complete(bytes.toByteArray());
    }

    void complete(byte[] metadata) throws IOException {
        Files.write(timeline().resolve(instant + "_" + nextTime() + "." + action), metadata);
    }

    private Path list(String partition, String fileId, String name, String previous, byte[] bytes) throws IOException {
        Path file = Files.createDirectories(root.resolve(partition)).resolve(name);
        HoodieWriteStat stat = new HoodieWriteStat();
        stat.setFileId(fileId);
        stat.setPath(root.relativize(file).toString());
        stat.setPartitionPath(partition);
        stat.setPrevCommit(previous);
        stat.setFileSizeInBytes((long) bytes.length);
        stats.computeIfAbsent(partition, any -> new ArrayList<>()).add(stat);
        return Files.write(file, bytes);
    }

    private byte[] parquetOf(String query) throws IOException, SQLException {
        Path file = root.resolveSibling("scratch.parquet");
        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = duckDb.createStatement()) {
            statement.execute("COPY (%s) TO %s (FORMAT parquet, ROW_GROUP_SIZE 4096)"
                    .formatted(query, SqlText.literal(file.toString())));
        }
        return Files.readAllBytes(file);
    }

    private String nextTime() throws IOException {
        String latest = Pattern.compile("\\d{17}")
                .matcher(String.join(" ", TestLake.namesUnder(timeline())))
                .results()
                .map(time -> time.group())
                .max(Comparator.naturalOrder())
                .orElse("20250101000000000");
        return InstantTimes.format(InstantTimes.parse(latest).plusMillis(1));
    }

    private Path timeline() {
        return root.resolve(".hoodie/timeline");
    }

    private static void writeSized(DataOutputStream output, byte[] bytes) throws IOException {
        output.writeInt(bytes.length);
        output.write(bytes);
    }

    private static <T> byte[] encode(GenericDatumWriter<T> writer, T value) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);
        writer.write(value, encoder);
        return bytes.toByteArray();
    }
}
