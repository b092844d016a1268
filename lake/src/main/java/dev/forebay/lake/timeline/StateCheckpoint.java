package dev.forebay.lake.timeline;

import dev.forebay.disk.CheckedFile;
import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeJson;
import dev.forebay.lake.layout.BucketCounts;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.FileSet;
import dev.forebay.lake.layout.History;
import dev.forebay.lake.layout.StoredProperties;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableState;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A table's state in one file, which stands in for the instants that have been archived. */
final class StateCheckpoint {
    private static final String KIND = "lake state";
    private static final int VERSION = 1;

    private StateCheckpoint() {}

    /** A state in the form that JSON can hold. */
    record Stored(
            String asOf,
            TableState.Progress progress,
            List<FileGroup> groups,
            List<DataFile> strays,
            BucketCounts buckets,
            History history) {
        static Stored of(TableState state) {
            return new Stored(
                    state.asOf(),
                    state.progress(),
                    List.copyOf(state.groups().values()),
                    state.live().strays(),
                    state.bucketCounts(),
                    state.history());
        }

        TableState toState() {
            return new TableState(asOf, progress, FileSet.of(groups, strays), buckets, history);
        }
    }

    static void write(TableContext context, TableState state) throws IOException {
        context.files().disk().createFolders(context.folder().ours());
        CheckedFile.write(context.files().disk(), fileOf(context), KIND, VERSION, LakeJson.write(Stored.of(state)));
    }

    static TableState read(TableContext context) throws IOException {
        Optional<byte[]> json = CheckedFile.read(context.files().disk(), fileOf(context), KIND, VERSION);
        if (json.isPresent()) {
            return LakeJson.read(json.get(), Stored.class).toState();
        }
        if (TimelineArchive.exists(context)) {
            throw new ForebayException(ErrorCode.CORRUPT_DATA, "The file " + fileOf(context) + " is missing");
        }
        return TableState.empty(context.table(), new StoredProperties(context).firstBuckets());
    }

    private static Path fileOf(TableContext context) {
        return context.folder().ours().resolve("state");
    }
}
