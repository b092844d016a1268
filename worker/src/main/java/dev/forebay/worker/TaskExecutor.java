package dev.forebay.worker;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.Lake;
import dev.forebay.lake.Rewrite;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.TableDefinition;
import java.util.List;

/** Runs tasks against the warehouse, on several threads at once. */
public interface TaskExecutor {
    /** Gives the files that it staged. */
    List<DataFile> run(TableDefinition table, Rewrite.Task task, Cancellation cancellation);

    static TaskExecutor on(Lake lake) {
        return (table, task, cancellation) -> lake.table(table).runTask(task, cancellation);
    }
}
