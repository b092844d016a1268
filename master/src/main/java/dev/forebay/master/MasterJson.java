package dev.forebay.master;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.disk.DiskErrors;
import dev.forebay.lake.DataFile;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.DefinitionJson;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableId;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The stored form of decisions and of the master's state. */
final class MasterJson {
    static final int VERSION = 1;

    private static final ObjectMapper JSON = new ObjectMapper();

    /** The state after the log's entries up to and including {@code appliedIndex}. */
    record Checkpoint(long appliedIndex, MasterState state) {}

    private MasterJson() {}

    static byte[] write(Decision decision) {
        ObjectNode json = JSON.createObjectNode().put("version", VERSION);
        if (decision instanceof Decision.CreateDatabase create) {
            json.put("type", "createDatabase").put("name", create.name());
        } else if (decision instanceof Decision.DropDatabase drop) {
            json.put("type", "dropDatabase").put("name", drop.name());
        } else if (decision instanceof Decision.BeginCreate create) {
            json.put("type", "beginCreate").set("definition", DefinitionJson.write(create.table()));
        } else if (decision instanceof Decision.FinishCreate create) {
            json.put("type", "finishCreate").put("table", create.table().value());
        } else if (decision instanceof Decision.Redefine redefine) {
            json.put("type", "redefine").set("definition", DefinitionJson.write(redefine.table()));
        } else if (decision instanceof Decision.BeginDrop drop) {
            json.put("type", "beginDrop").put("table", drop.table().value());
        } else if (decision instanceof Decision.BeginFill fill) {
            json.put("type", "beginFill").put("table", fill.table().value());
        } else if (decision instanceof Decision.BeginDetach detach) {
            json.put("type", "beginDetach").put("table", detach.table().value());
        } else if (decision instanceof Decision.Forget forget) {
            json.put("type", "forget").put("table", forget.table().value());
        } else if (decision instanceof Decision.RecordCommit commit) {
            writeCommit(commit, json.put("type", "recordCommit"));
        } else {
            json.put("type", "finishCommit")
                    .put("table", ((Decision.FinishCommit) decision).table().value());
        }
        return bytes(json);
    }

    static Decision readDecision(byte[] bytes, Path log) {
        JsonNode json = tree(bytes);
        int version = json.required("version").asInt();
        if (version != VERSION) {
            throw DiskErrors.otherVersion("master log", log, version, VERSION);
        }
        TableId table = new TableId(json.path("table").asLong());
        String type = text(json, "type");
        return switch (type) {
            case "createDatabase" -> new Decision.CreateDatabase(text(json, "name"));
            case "dropDatabase" -> new Decision.DropDatabase(text(json, "name"));
            case "beginCreate" -> new Decision.BeginCreate(DefinitionJson.read(json.required("definition")));
            case "finishCreate" -> new Decision.FinishCreate(table);
            case "redefine" -> new Decision.Redefine(DefinitionJson.read(json.required("definition")));
            case "beginDrop" -> new Decision.BeginDrop(table);
            case "beginFill" -> new Decision.BeginFill(table);
            case "beginDetach" -> new Decision.BeginDetach(table);
            case "forget" -> new Decision.Forget(table);
            case "recordCommit" -> readCommit(json);
            case "finishCommit" -> new Decision.FinishCommit(table);
            default ->
                throw new ForebayException(
                        ErrorCode.UNSUPPORTED,
                        "The master log %s holds a '%s' entry. Run the newer Forebay that wrote it"
                                .formatted(log, type));
        };
    }

    static byte[] write(Checkpoint checkpoint) {
        MasterState state = checkpoint.state();
        ObjectNode json = JSON.createObjectNode()
                .put("appliedIndex", checkpoint.appliedIndex())
                .put("nextTableId", state.nextTableId().value());
        state.databases().forEach(json.putArray("databases")::add);
        ArrayNode tables = json.putArray("tables");
        for (TableState table : state.allTables()) {
            ObjectNode entry = tables.addObject()
                    .put("phase", table.phase().name())
                    .put("flushed", table.flushed().toString());
            entry.set("definition", DefinitionJson.write(table.definition()));
            table.recorded().ifPresent(commit -> writeCommit(commit, entry.putObject("recorded")));
        }
        return bytes(json);
    }

    static Checkpoint readCheckpoint(byte[] bytes) {
        JsonNode json = tree(bytes);
        List<String> databases = new ArrayList<>();
        json.required("databases").forEach(name -> databases.add(name.asText()));
        List<TableState> tables = new ArrayList<>();
        for (JsonNode table : json.required("tables")) {
            tables.add(new TableState(
                    DefinitionJson.read(table.required("definition")),
                    TableState.Phase.valueOf(text(table, "phase")),
                    Position.parse(text(table, "flushed")),
                    Optional.ofNullable(table.get("recorded")).map(MasterJson::readCommit)));
        }
        return new Checkpoint(
                json.required("appliedIndex").asLong(),
                new MasterState(databases, tables, json.required("nextTableId").asLong()));
    }

    private static void writeCommit(Decision.RecordCommit commit, ObjectNode json) {
        ArrayNode files = json.put("instant", commit.instant())
                .put("from", commit.from().toString())
                .put("to", commit.to().toString())
                .putArray("files");
        for (DataFile file : commit.files()) {
            files.addObject()
                    .put("partitionPath", file.partitionPath())
                    .put("fileId", file.fileId())
                    .put("path", file.path())
                    .put("isLog", file.isLog())
                    .put("rows", file.rows())
                    .put("deletes", file.deletes())
                    .put("bytes", file.bytes())
                    .put("schemaVersion", file.schemaVersion());
        }
    }

    private static Decision.RecordCommit readCommit(JsonNode json) {
        List<DataFile> files = new ArrayList<>();
        for (JsonNode file : json.required("files")) {
            files.add(new DataFile(
                    text(file, "partitionPath"),
                    text(file, "fileId"),
                    text(file, "path"),
                    file.required("isLog").asBoolean(),
                    file.required("rows").asLong(),
                    file.required("deletes").asLong(),
                    file.required("bytes").asLong(),
                    file.required("schemaVersion").asInt()));
        }
        return new Decision.RecordCommit(
                text(json, "instant"), files, Position.parse(text(json, "from")), Position.parse(text(json, "to")));
    }

    private static String text(JsonNode json, String field) {
        return json.required(field).asText();
    }

    private static byte[] bytes(JsonNode json) {
        try {
            return JSON.writeValueAsBytes(json);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static JsonNode tree(byte[] bytes) {
        try {
            return JSON.readTree(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
