package dev.forebay.sql.duckdb;

import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.concurrent.locks.Lock;
import org.duckdb.DuckDBConnection;

/**
 * Interrupts a connection. The driver's public {@code cancel} does nothing while a result is read as an Arrow stream,
 * which is when most of a large query runs, so this calls what {@code cancel} would.
 */
final class Interrupts {
    private Interrupts() {}

    static void send(DuckDBConnection connection) {
        try {
            var lockField = DuckDBConnection.class.getDeclaredField("connRefLock");
            Method interrupt = DuckDBConnection.class.getDeclaredMethod("interrupt");
            lockField.setAccessible(true);
            interrupt.setAccessible(true);
            Lock lock = (Lock) lockField.get(connection);
            // The driver holds this lock while it prepares a statement, and the caller tries again.
            if (lock.tryLock()) {
                try {
                    if (!connection.isClosed()) {
                        interrupt.invoke(connection);
                    }
                } finally {
                    lock.unlock();
                }
            }
        } catch (ReflectiveOperationException | SQLException failure) {
            throw new IllegalStateException("Cannot interrupt DuckDB", failure);
        }
    }
}
