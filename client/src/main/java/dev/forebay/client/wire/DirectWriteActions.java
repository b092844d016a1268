package dev.forebay.client.wire;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.model.direct.DirectCommit;
import dev.forebay.model.direct.DirectWriteId;
import dev.forebay.model.direct.Effect;
import dev.forebay.model.direct.Epoch;
import dev.forebay.model.direct.Opening;
import dev.forebay.model.direct.StagedFile;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.DirectWriteService;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** The Flight actions of direct writes: their names, and their bodies in both directions. */
public final class DirectWriteActions {
    public static final String BEGIN = "begin-direct-write";
    public static final String UPLOAD = "upload-direct-write";
    public static final String COMMIT = "commit-direct-write";
    public static final String ABORT = "abort-direct-write";

    private static final String TABLE = "table";
    private static final String TABLE_ID = "tableId";
    private static final String VERSION = "schemaVersion";
    private static final String WRITE = "write";
    private static final String TIMEOUT = "timeoutMillis";
    private static final String POSITION = "position";
    private static final String EFFECT = "effect";
    private static final String FILTERS = "filters";
    private static final String FILES = "files";
    private static final String STREAM = "stream";
    private static final String EPOCH = "epoch";

    private DirectWriteActions() {}

    public static byte[] begin(TableDefinition table, Duration timeout) {
        return Json.write(about(table).put(TIMEOUT, Math.max(0, TimeUnit.MILLISECONDS.convert(timeout))));
    }

    /** A line of JSON, which the file's bytes are to follow. */
    public static byte[] uploadLine(TableDefinition table, DirectWriteId write, StagedFile file) {
        ObjectNode body = about(table).put(WRITE, write.toString());
        write(file, body.putObject("file"));
        byte[] json = Json.write(body);
        return ByteBuffer.allocate(json.length + 1).put(json).put((byte) '\n').array();
    }

    public static byte[] commit(TableDefinition table, DirectCommit commit) {
        ObjectNode body = about(table).put(WRITE, commit.write().toString());
        ArrayNode files = body.putArray(FILES);
        commit.files().forEach(file -> write(file, files.addObject()));
        commit.epoch().ifPresent(epoch -> body.put(STREAM, epoch.stream()).put(EPOCH, epoch.number()));
        if (commit.effect() instanceof Effect.Revise revise) {
            body.put(EFFECT, "revise").put(POSITION, revise.read().toString());
        } else if (commit.effect() instanceof Effect.ReplaceWritten replace) {
            body.put(EFFECT, "replace-written").put(POSITION, replace.since().toString());
        } else if (commit.effect() instanceof Effect.ReplaceMatching replace) {
            RequestJson.withFilters(body, replace.filters())
                    .put(EFFECT, "replace-matching")
                    .put(POSITION, replace.since().toString());
        } else {
            body.put(EFFECT, "add");
        }
        return Json.write(body);
    }

    public static byte[] abort(TableDefinition table, DirectWriteId write) {
        return Json.write(about(table).put(WRITE, write.toString()));
    }

    public static ObjectNode write(Opening opening) {
        return Json.object()
                .put(WRITE, opening.id().toString())
                .put("folder", opening.folder())
                .put(POSITION, opening.position().toString())
                .put("maxRowBytes", opening.maxRowBytes());
    }

    public static Opening openingIn(JsonNode json) {
        return new Opening(idIn(json), Json.text(json, "folder"), positionIn(json), Json.count(json, "maxRowBytes"));
    }

    /** Carries out an action, and gives its result. */
    public static JsonNode run(
            DirectWriteService service, Function<Request.Target, TableDefinition> tables, String action, byte[] bytes) {
        int jsonBytes = action.equals(UPLOAD) ? endOfLine(bytes) : bytes.length;
        JsonNode body = Json.read(Arrays.copyOf(bytes, jsonBytes));
        TableDefinition table = tables.apply(RequestJson.readTarget(body, TABLE));
        switch (action) {
            case BEGIN -> {
                Json.allowOnly(body, TABLE, TABLE_ID, VERSION, TIMEOUT);
                return write(service.begin(
                        table,
                        body.has(TIMEOUT)
                                ? Duration.ofMillis(Json.count(body, TIMEOUT))
                                : DirectWriteService.DEFAULT_TIMEOUT));
            }
            case UPLOAD -> {
                Json.allowOnly(body, TABLE, TABLE_ID, VERSION, WRITE, "file");
                service.upload(
                        table,
                        idIn(body),
                        fileIn(body.path("file")),
                        Arrays.copyOfRange(bytes, jsonBytes, bytes.length));
            }
            case COMMIT -> service.commit(table, commitIn(body));
            case ABORT -> {
                Json.allowOnly(body, TABLE, TABLE_ID, VERSION, WRITE);
                service.abort(table, idIn(body));
            }
            default -> throw new ForebayException(ErrorCode.UNSUPPORTED, "Action '" + action + "' is not supported");
        }
        return Json.object();
    }

    private static DirectCommit commitIn(JsonNode body) {
        Json.allowOnly(body, TABLE, TABLE_ID, VERSION, WRITE, FILES, EFFECT, POSITION, FILTERS, STREAM, EPOCH);
        // Left out by mistake, it would make an overwrite empty the table.
        if (!body.has(FILES)) {
            throw Json.misfit(FILES, "an array");
        }
        Effect effect = switch (Json.text(body, EFFECT)) {
            case "add" -> new Effect.Add();
            case "revise" -> new Effect.Revise(positionIn(body));
            case "replace-written" -> new Effect.ReplaceWritten(positionIn(body));
            case "replace-matching" -> new Effect.ReplaceMatching(RequestJson.readFilters(body), positionIn(body));
            default -> throw Json.misfit(EFFECT, "add, revise, replace-written or replace-matching");
        };
        if (body.has(FILTERS) && !(effect instanceof Effect.ReplaceMatching)) {
            throw Json.misfit(FILTERS, "left out, unless the effect is replace-matching");
        }
        Optional<Epoch> epoch = body.has(STREAM) || body.has(EPOCH)
                ? Optional.of(new Epoch(Json.text(body, STREAM), Json.count(body, EPOCH)))
                : Optional.empty();
        return new DirectCommit(
                idIn(body),
                Json.elements(body, FILES).stream()
                        .map(DirectWriteActions::fileIn)
                        .toList(),
                effect,
                epoch);
    }

    private static ObjectNode about(TableDefinition table) {
        return RequestJson.target(TABLE, Request.Target.of(table));
    }

    private static void write(StagedFile file, ObjectNode json) {
        json.put("shard", file.shard())
                .put("id", file.id())
                .put("rows", file.rows())
                .put("bytes", file.bytes());
    }

    private static StagedFile fileIn(JsonNode json) {
        Json.allowOnly(json, "shard", "id", "rows", "bytes");
        return new StagedFile(
                Json.smallCount(json, "shard"),
                Json.count(json, "id"),
                Json.count(json, "rows"),
                Json.count(json, "bytes"));
    }

    private static DirectWriteId idIn(JsonNode json) {
        return DirectWriteId.parse(Json.text(json, WRITE));
    }

    private static Position positionIn(JsonNode json) {
        return Position.parse(Json.text(json, POSITION));
    }

    private static int endOfLine(byte[] bytes) {
        int end = 0;
        while (end < bytes.length && bytes[end] != '\n') {
            end++;
        }
        return Math.min(end + 1, bytes.length);
    }
}
