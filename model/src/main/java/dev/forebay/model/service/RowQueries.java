package dev.forebay.model.service;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.Column;
import java.util.List;

/** Runs a query that reads some rows at hand as if they were one more table. */
public interface RowQueries {
    /** @param rows each with a value for each column, of the classes that {@code Values} lists */
    BatchStream queryOver(String query, String name, List<Column> columns, List<? extends List<?>> rows);
}
