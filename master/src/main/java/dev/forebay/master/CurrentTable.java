package dev.forebay.master;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.Lake;
import dev.forebay.lake.LakeSnapshot;
import dev.forebay.lake.LakeTable;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A served table as it is now. Ask again for each step: an ALTER changes the definition, and an upgrade the lake table. */
final class CurrentTable {
    private final Lake lake;
    private volatile TableDefinition definition;
    private volatile @Nullable ForebayException stopped;

    CurrentTable(TableDefinition definition, Lake lake) {
        this.definition = definition;
        this.lake = lake;
    }

    TableDefinition definition() {
        return definition;
    }

    void redefine(TableDefinition next) {
        definition = next;
    }

    TableId id() {
        return definition.id();
    }

    TableName name() {
        return definition.name();
    }

    /** Refused once the table is stopped, so that nothing opens a dropped table in the lake again. */
    synchronized LakeTable lake() {
        checkInService();
        return lake.table(definition);
    }

    /** The files of the latest committed state. */
    List<DataFile> files() {
        try (LakeSnapshot snapshot = lake().pin()) {
            return snapshot.files();
        }
    }

    /** Every later step fails with {@code reason}. */
    synchronized void stop(ForebayException reason) {
        stopped = reason;
    }

    boolean isInService() {
        return stopped == null;
    }

    void checkInService() {
        ForebayException reason = stopped;
        if (reason != null) {
            throw reason;
        }
    }

    /** Waits before a step is tried again. */
    void pause(Duration time) {
        try {
            TimeUnit.NANOSECONDS.sleep(time.toNanos());
        } catch (InterruptedException e) {
            throw ForebayException.interrupted(e);
        }
        checkInService();
    }
}
