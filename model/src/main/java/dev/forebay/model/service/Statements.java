package dev.forebay.model.service;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.value.TypedValue;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Schema;

/** Runs SQL. */
public interface Statements {
    /**
     * Runs one statement. Its rows are computed as they are read, so reading can fail too; a statement with no result
     * gives a stream with no columns. Each result column has a form that {@code ArrowSchemas.typeOf} knows, and its
     * SQL type in the field's metadata under {@link #SQL_TYPE_KEY}. Column names may repeat.
     *
     * @param parameters a value for each {@code ?} of the statement, or for {@code $1}, {@code $2} and so on
     */
    BatchStream execute(String statement, List<TypedValue> parameters, Cancellation cancellation);

    default BatchStream execute(String statement, Cancellation cancellation) {
        return execute(statement, List.of(), cancellation);
    }

    /** Checks a statement and changes nothing. The server keeps nothing of it. */
    Signature prepare(String statement, Cancellation cancellation);

    /** The columns that a statement which only reads would give now. Empty for one that changes something. */
    Optional<Schema> columnsRead(String statement, List<TypedValue> parameters, Cancellation cancellation);

    /** In the metadata of a result with no columns: how many rows the statement inserted, updated or deleted. */
    String CHANGED_ROWS_KEY = "forebay.changed-rows";

    String SQL_TYPE_KEY = "forebay.sql-type";
}
