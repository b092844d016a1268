package dev.forebay.model.service;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * What a statement takes and gives, before any value is bound to it.
 *
 * @param parameters the types that their places suggest, and VARCHAR where nothing does
 * @param result as it would be with values of those types; no columns if the statement gives none
 */
public record Signature(List<ColumnType> parameters, Schema result, Optional<PlainInsert> plainInsert) {
    /** An INSERT of one row that is just the parameters, in order. Many sets of values can go in as one write. */
    public record PlainInsert(TableDefinition table, List<Column> columns) {}
}
