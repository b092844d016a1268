package dev.forebay.model.service;

import dev.forebay.model.batch.BatchStream;

/** Runs SQL. */
public interface Statements {
    /**
     * Runs one statement. Its rows are computed as they are read, so reading can fail too; a statement with no result
     * gives a stream with no columns. Each result column has a form that {@code ArrowSchemas.typeOf} knows, and its
     * SQL type in the field's metadata under {@link #SQL_TYPE_KEY}. Column names may repeat.
     */
    BatchStream execute(String statement, Cancellation cancellation);

    String SQL_TYPE_KEY = "forebay.sql-type";
}
