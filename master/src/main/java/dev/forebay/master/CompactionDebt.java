package dev.forebay.master;

import dev.forebay.lake.DataFile;
import java.util.List;

/** The log files that readers of one table must merge. It is counted in the background, so asking touches no storage. */
final class CompactionDebt {
    private final CurrentTable table;
    private final Chore counting;
    private volatile boolean stale;
    private volatile long files;
    private volatile long bytes;

    CompactionDebt(CurrentTable table) {
        this.table = table;
        counting = new Chore(table, new Backoff("count the log files of table " + table.name()), this::count);
    }

    void filesChanged() {
        stale = table.definition().isKeyed() && !table.definition().isAdopted();
    }

    void startDueWork(Lanes lanes) {
        counting.startIf(stale, lanes.cleaning);
    }

    private void count() {
        stale = false;
        List<DataFile> logs = table.files().stream().filter(DataFile::isLog).toList();
        files = logs.size();
        bytes = logs.stream().mapToLong(DataFile::bytes).sum();
    }

    long files() {
        return files;
    }

    long bytes() {
        return bytes;
    }
}
