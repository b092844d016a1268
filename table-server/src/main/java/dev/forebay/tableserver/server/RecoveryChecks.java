package dev.forebay.tableserver.server;

import dev.forebay.disk.Disk;
import dev.forebay.disk.DiskErrors;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableId;
import dev.forebay.tableserver.shard.HostedTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;

/** A log that has lost all its files looks new. Only the master's state and the table server's together can tell. */
public record RecoveryChecks(Path folder, TableId nextTableId) {
    /** Going on would give the id out again, and these rows to a table with other columns. */
    void catalogHad(TableId table) {
        if (table.value() >= nextTableId.value()) {
            throw new ForebayException(
                    ErrorCode.CORRUPT_DATA,
                    "%s holds table number %s, which the catalog never had; files of the master are missing"
                            .formatted(folder, table));
        }
    }

    /** Call it on a single node that has tables and no checkpoint: the log is made before the first of them. */
    public static void logExists(Disk disk, Path logFolder) {
        try {
            if (disk.list(logFolder).isEmpty()) {
                throw new ForebayException(
                        ErrorCode.CORRUPT_DATA,
                        "The catalog has tables, but %s holds no log; files there are missing".formatted(logFolder));
            }
        } catch (IOException failure) {
            throw DiskErrors.describe("open the log in", logFolder, failure);
        }
    }

    /** Going on would give offsets a second time, and the rows that got them would count as flushed. */
    void logReachesLake(HostedTable table) {
        Position end = table.end();
        Position flushed = table.flushed();
        if (IntStream.range(0, end.offsets().size()).anyMatch(shard -> end.offset(shard) < flushed.offset(shard))) {
            throw new ForebayException(
                    ErrorCode.CORRUPT_DATA,
                    "Table %s was flushed up to %s, but the log in %s ends at %s; files there are missing"
                            .formatted(table.definition().name(), flushed, folder, end));
        }
    }
}
