package dev.forebay.lake.timeline;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.forebay.disk.CheckedFile;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A table's state in one file, which stands in for the instants that have been archived. */
final class StateCheckpoint {
    private static final String KIND = "lake state";
    private static final int VERSION = 1;

    private StateCheckpoint() {}

    /** Made on first use, since a table that was never archived needs no JSON. */
    private static final class Json {
        static final ObjectMapper MAPPER = new ObjectMapper();
    }

    record Stored(
            String asOf,
            String flushed,
            List<FileGroup> groups,
            List<TableState.Replaced> replaced,
            @Nullable String outsideCommit) {}

    static void write(TableContext context, TableState state) throws IOException {
        byte[] json = Json.MAPPER.writeValueAsBytes(new Stored(
                state.asOf(),
                state.flushed().toString(),
                List.copyOf(state.groups().values()),
                state.replaced(),
                state.outsideCommit()));
        context.files().disk().createFolders(context.folder().ours());
        CheckedFile.write(context.files().disk(), fileOf(context), KIND, VERSION, json);
    }

    static TableState read(TableContext context) throws IOException {
        Optional<byte[]> json = CheckedFile.read(context.files().disk(), fileOf(context), KIND, VERSION);
        if (json.isEmpty()) {
            if (TimelineArchive.exists(context)) {
                throw new ForebayException(ErrorCode.CORRUPT_DATA, "The file " + fileOf(context) + " is missing");
            }
            return TableState.empty(context.table());
        }
        Stored stored = Json.MAPPER.readValue(json.get(), Stored.class);
        Map<FileGroup.Id, FileGroup> groups = new LinkedHashMap<>();
        stored.groups().forEach(group -> groups.put(group.id(), group));
        return new TableState(
                stored.asOf(), Position.parse(stored.flushed()), groups, stored.replaced(), stored.outsideCommit());
    }

    private static Path fileOf(TableContext context) {
        return context.folder().ours().resolve("state");
    }
}
