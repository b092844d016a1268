package dev.forebay.lake.outside;

import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.duckdb.WideningSql;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Brings the rows of one {@link Source} to the columns of a {@link RowTable}. No value can make the query fail. */
final class SourceSql {
    private final TableDefinition table;
    private final Source source;
    private final WrittenColumns written;
    private final Function<Column, String> partitionText;
    private final String deleted;

    /**
     * One column on its way in.
     *
     * @param raw SQL over the source
     * @param stored SQL over the name of {@code raw}; NULL if the value does not fit
     */
    private record Input(String raw, UnaryOperator<String> stored) {}

    /** @param partitionText gives a constant for a partition column that the source lacks */
    SourceSql(TableDefinition table, Source source, WrittenColumns written, Function<Column, String> partitionText) {
        this.table = table;
        this.source = source;
        this.written = written;
        this.partitionText = partitionText;
        deleted = source.find(MetaColumns.DELETED)
                .filter(name -> table.isKeyed())
                .map(name -> "coalesce(TRY_CAST(" + name + " AS BOOLEAN), false)")
                .orElse("false");
    }

    /** The columns that neither the source nor its keys hold. */
    List<Column> missing() {
        return table.columns().stream()
                .filter(column -> inputOf(column).isEmpty())
                .toList();
    }

    /** The table's columns, the record key, the commit time, the delete flag, and the place of a column that misfits. */
    String select() {
        List<String> raws = new ArrayList<>();
        List<String> stored = new ArrayList<>();
        List<String> converted = new ArrayList<>();
        StringBuilder misfit = new StringBuilder("CASE");
        for (int i = 0; i < table.columns().size(); i++) {
            Column column = table.columns().get(i);
            Input input = inputOf(column)
                    .orElse(new Input("CAST(NULL AS " + TypeForm.STORED.nameOf(column.type()) + ")", raw -> raw));
            String raw = "_forebay_raw" + i;
            String typed = "_forebay_stored" + i;
            raws.add(input.raw() + " AS " + raw);
            stored.add(input.stored().apply(raw) + " AS " + typed);
            converted.add("TRY(%s) AS %s"
                    .formatted(TypeForm.STORED.convert(typed, column.type(), TypeForm.ARROW), SqlText.name(column)));
            misfit.append(" WHEN %s IS NOT NULL AND %s IS NULL THEN %d".formatted(raw, SqlText.name(column), i));
        }
        String rows = "SELECT %s, %s AS %s, %s AS %s, %s AS %s FROM %s"
                .formatted(
                        String.join(", ", raws),
                        metaText(MetaColumns.RECORD_KEY),
                        RowTable.RECORD_KEY,
                        metaText(MetaColumns.COMMIT_TIME),
                        RowTable.COMMIT_TIME,
                        deleted,
                        MetaColumns.DELETED,
                        source.relation());
        return "SELECT %s, %s, %s END FROM (SELECT *, %s FROM (SELECT *, %s FROM (%s)))"
                .formatted(
                        SqlText.names(table.columns()),
                        String.join(", ", RowTable.RECORD_KEY, RowTable.COMMIT_TIME, MetaColumns.DELETED),
                        misfit,
                        String.join(", ", converted),
                        String.join(", ", stored),
                        rows);
    }

    private Optional<Input> inputOf(Column column) {
        boolean orders = table.orderingColumn().filter(column::equals).isPresent();
        Optional<Column> earlier = written.earlier(column);
        Optional<String> name = earlier.flatMap(own -> source.find(own.lakeName()));
        if (name.isPresent()) {
            boolean keptByDeletes = orders || table.mergeKey().contains(column) || deleted.equals("false");
            ColumnType type = earlier.orElseThrow().type();
            String value = source.hasTwoLevelLists() ? TwoLevelLists.mend(name.get(), type) : name.get();
            return Optional.of(new Input(
                    keptByDeletes ? value : "CASE WHEN NOT %s THEN %s END".formatted(deleted, value),
                    raw -> WideningSql.convert(withoutLoss(raw, type), type, column.type())));
        }
        Optional<String> text = Optional.empty();
        if (table.isKeyed() && table.recordKeyColumns().contains(column)) {
            text = Optional.of(new KeyTexts(table).inRecordKey(column, metaText(MetaColumns.RECORD_KEY)));
        } else if (table.partitionColumns().contains(column)) {
            text = Optional.of(partitionText.apply(column));
        } else if (orders) {
            text = source.find(DeleteBlock.ORDERING_TEXT);
        }
        return text.map(raw -> new Input(raw, own -> "TRY(" + KeyTexts.parse(own, column.type()) + ")"));
    }

    /** A writer may have given the column another type, and a cast from that could round. */
    private static String withoutLoss(String value, ColumnType type) {
        return ("TRY(CASE WHEN typeof(%1$s) = typeof(CAST(NULL AS %2$s))"
                        + " OR cast_to_type(CAST(%1$s AS %2$s), %1$s) IS NOT DISTINCT FROM %1$s THEN CAST(%1$s AS %2$s) END)")
                .formatted(value, TypeForm.STORED.nameOf(type));
    }

    private String metaText(Column meta) {
        return "CAST(" + source.find(meta.lakeName()).orElse("NULL") + " AS VARCHAR)";
    }
}
