package dev.forebay.spark.read;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.types.StructType;

/** Takes the columns and predicates that Spark pushes down. */
public final class ForebayScanBuilder implements SupportsPushDownV2Filters, SupportsPushDownRequiredColumns {
    private final TableView view;
    private final ReadOptions options;
    private final List<Predicate> pushed = new ArrayList<>();
    private final List<Filter> filters = new ArrayList<>();
    private List<Column> columns;

    ForebayScanBuilder(TableView view, ReadOptions options) {
        this.view = view;
        this.options = options;
        columns = view.visibleColumns();
    }

    /** Leaves all of them to Spark as well, since its Parquet reader only skips whole row groups. */
    @Override
    public Predicate[] pushPredicates(Predicate[] predicates) {
        Predicates known = new Predicates(view.columns());
        for (Predicate predicate : predicates) {
            if (filters.addAll(known.filtersOf(predicate))) {
                pushed.add(predicate);
            }
        }
        return predicates;
    }

    @Override
    public Predicate[] pushedPredicates() {
        return pushed.toArray(Predicate[]::new);
    }

    /** A struct is read whole, and Spark takes the fields that it wants from it. */
    @Override
    public void pruneColumns(StructType wanted) {
        Set<String> names = Set.of(wanted.fieldNames());
        columns = view.columns().stream()
                .filter(column -> names.contains(column.name()))
                .toList();
        if (columns.size() < names.size()) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "The hidden column of table " + view + " is only for UPDATE, DELETE and MERGE");
        }
    }

    @Override
    public ForebayScan build() {
        return new ForebayScan(SparkSession.active(), view, options, columns, filters);
    }
}
