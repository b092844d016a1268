package dev.forebay.master;

import dev.forebay.lake.DataFile;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import java.util.List;

/** One entry of the master's log. {@link MasterState} says what each does. */
sealed interface Decision {
    record CreateDatabase(String name) implements Decision {}

    /** Also begins the drop of each of its tables. */
    record DropDatabase(String name) implements Decision {}

    record BeginCreate(TableDefinition table) implements Decision {}

    /** The table's folder is its own, and it takes rows, but nobody finds it yet. */
    record BeginFill(TableId table) implements Decision {}

    record FinishCreate(TableId table) implements Decision {}

    /** Replaces a live table's definition. */
    record Redefine(TableDefinition table) implements Decision {}

    record BeginDrop(TableId table) implements Decision {}

    /** All of the table is flushed, and it will be left to plain Hudi. */
    record BeginDetach(TableId table) implements Decision {}

    /** Nothing is left of a table that was dropped or detached, or whose creation was undone. */
    record Forget(TableId table) implements Decision {}

    /** From here on this flush will be completed, whatever happens. */
    record RecordCommit(String instant, List<DataFile> files, Position from, Position to) implements Decision {
        public RecordCommit {
            files = List.copyOf(files);
        }
    }

    /** The lake has completed the table's recorded commit. */
    record FinishCommit(TableId table) implements Decision {}
}
