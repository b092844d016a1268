package dev.forebay.lake.outside;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** What the steps of taking in one outside commit share. Closing it frees the rows that they have gathered. */
record Intake(TableContext context, OutsideCommit commit, DuckDbSession session, Findings findings)
        implements AutoCloseable {

    private static final Pattern OF_THE_FILE = Pattern.compile(
            "(Invalid|Invalid Input|Binder|Conversion|Not implemented|Serialization|Mismatch Type) Error");
    private static final Pattern PASSING = Pattern.compile("(Out of Memory|IO|INTERRUPT|FATAL|Connection) Error");

    /** Reads one file, or a part of one. */
    interface Reading {
        void run() throws IOException, SQLException, Unreadable;
    }

    TableDefinition table() {
        return context.table();
    }

    BufferAllocator allocator() {
        return context.resources().allocator();
    }

    BatchStream query(String query, List<Field> layout) {
        return new QueryStream(context, session, query, new Schema(layout), allocator());
    }

    /** @param query gives the table's columns, the delete flag and a BIGINT */
    BatchStream changes(String query, BufferAllocator allocator) {
        return new QueryStream(context, session, query, ArrowSchemas.forMerge(table(), table().columns()), allocator);
    }

    /** False if the file itself is at fault. A failure that may pass, such as of storage or memory, is thrown. */
    boolean tryToRead(DataFile file, Reading reading) throws IOException, SQLException {
        String reason;
        try {
            reading.run();
            return true;
        } catch (Unreadable unreadable) {
            reason = unreadable.getMessage();
        } catch (NoSuchFileException missing) {
            if (context.files().status(context.folder().of(file)).isPresent()) {
                throw missing;
            }
            reason = "it is missing";
        } catch (SQLException failure) {
            if (!blamesTheFile(String.valueOf(failure.getMessage()))) {
                throw failure;
            }
            // DuckDB's message can quote values.
            reason = "it is damaged, or a column has a type that cannot become the table's";
        }
        findings.add("The file %s cannot be read in full, so rows of it were left out: %s. Write them again"
                .formatted(file.path(), reason));
        return false;
    }

    @Override
    public void close() {
        session.close();
    }

    /** JDBC gives the kind of an error only in its text, where one can wrap another. */
    private static boolean blamesTheFile(String message) {
        return OF_THE_FILE.matcher(message).find() && !PASSING.matcher(message).find();
    }
}
