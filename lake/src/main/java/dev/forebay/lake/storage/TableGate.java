package dev.forebay.lake.storage;

import dev.forebay.disk.DiskErrors;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Keeps work on a table's files apart from its drop, and turns the failures of that work into errors for users. */
public final class TableGate {
    private final TableName name;
    private final Path folder;
    private final Runnable confirmOwner;
    private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();
    private volatile boolean dropped;

    /** Work on files, that gives something. */
    public interface Work<T> {
        T run() throws IOException, SQLException;
    }

    /** Work on files, that gives nothing. */
    public interface Action {
        void run() throws IOException, SQLException;
    }

    public TableGate(TableName name, Path folder) {
        this(name, folder, () -> {});
    }

    /** @param confirmOwner asked after a failure, which a later owner's changes may have caused. Its error goes first. */
    public TableGate(TableName name, Path folder, Runnable confirmOwner) {
        this.confirmOwner = confirmOwner;
        this.folder = folder;
        this.name = name;
    }

    /** A drop waits for {@code work}, which could otherwise bring a removed folder back. */
    public <T> T call(String doing, Work<T> work) {
        Lock held = enter();
        try {
            return work.run();
        } catch (IOException | SQLException failure) {
            confirmOwner.run();
            throw failed(doing, failure);
        } catch (ForebayException failure) {
            confirmOwner.run();
            throw failure;
        } finally {
            held.unlock();
        }
    }

    public void run(String doing, Action action) {
        call(doing, () -> {
            action.run();
            return true;
        });
    }

    /** The caller unlocks it. */
    Lock enter() {
        // Asking first spares the caller a wait for the removal.
        checkNotDropped();
        lock.readLock().lock();
        try {
            checkNotDropped();
        } catch (ForebayException gone) {
            lock.readLock().unlock();
            throw gone;
        }
        return lock.readLock();
    }

    public void checkNotDropped() {
        if (dropped) {
            throw new ForebayException(ErrorCode.NOT_FOUND, "Table " + name + " was dropped");
        }
    }

    /** Refuses new work, waits for what is running, and then runs {@code removal}. */
    public void drop(Action removal) {
        dropped = true;
        lock.writeLock().lock();
        try {
            removal.run();
        } catch (IOException | SQLException failure) {
            throw failed("drop", failure);
        } finally {
            lock.writeLock().unlock();
        }
    }

    public ForebayException failed(String doing, Exception failure) {
        String action = "%s table %s in".formatted(doing, name);
        if (failure instanceof IOException cause) {
            return DiskErrors.describe(action, folder, cause);
        }
        String reason = String.valueOf(failure.getMessage());
        if (reason.contains("IO Error")) {
            return DiskErrors.describe(action, folder, new IOException(reason, failure));
        }
        boolean lacksMemory = reason.contains("Out of Memory Error");
        // DuckDB goes on to advise settings that no user of ours can make.
        String told = lacksMemory ? reason.split("\\R+Possible solutions", 2)[0] : reason;
        return new ForebayException(
                lacksMemory ? ErrorCode.OVERLOADED : ErrorCode.INTERNAL,
                "Could not %s %s: %s".formatted(action, folder, told),
                failure);
    }
}
