package dev.forebay.lake.outside;

import dev.forebay.lake.LakeScan;
import dev.forebay.lake.LakeSnapshot;
import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.layout.PartitionPaths;
import dev.forebay.lake.merge.Changes;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes from the snapshot what the blocks of a keyed table's outside commit leave out. */
final class HeldRows {
    private final Intake intake;
    private final TableDefinition table;
    private final LakeSnapshot snapshot;
    private final RowTable rows;

    /** For each list of missing columns, conditions on the sequence that find the rows which miss them. */
    private final Map<List<Column>, List<String>> partial = new LinkedHashMap<>();

    private @Nullable Map<String, List<@Nullable Object>> partitions;

    HeldRows(Intake intake, LakeSnapshot snapshot, RowTable rows) {
        this.intake = intake;
        this.snapshot = snapshot;
        this.rows = rows;
        table = intake.table();
    }

    boolean areNeeded() {
        return !partial.isEmpty() || partitions != null;
    }

    /** The text of a partition's value, as a constant. Where the folder's name was cut, only its rows can tell. */
    String partitionText(Column column, String partitionPath) {
        if (KeyTexts.isShortened(partitionPath)) {
            List<@Nullable Object> values = partitions().get(partitionPath);
            if (values != null) {
                return KeyTexts.constant(values.get(table.partitionColumns().indexOf(column)));
            }
        }
        return new KeyTexts(table).inFolder(column, partitionPath);
    }

    void notePartial(long firstSequence, long lastSequence, List<Column> missing) {
        if (!missing.isEmpty()) {
            partial.computeIfAbsent(missing, any -> new ArrayList<>())
                    .add("%s BETWEEN %d AND %d".formatted(RowTable.SEQUENCE, firstSequence, lastSequence));
        }
    }

    void completePartialRows() throws SQLException {
        for (Map.Entry<List<Column>, List<String>> shape : partial.entrySet()) {
            complete(shape.getKey(), "(" + String.join(" OR ", shape.getValue()) + ")");
        }
    }

    private void complete(List<Column> missing, String which) throws SQLException {
        List<Column> wanted = Changes.including(table.mergeKey(), missing);
        String replacements = missing.stream()
                .map(column -> held(column) + " AS " + SqlText.name(column))
                .collect(Collectors.joining(", "));
        String sameKey = table.mergeKey().stream()
                .map(column -> held(column) + " IS NOT DISTINCT FROM own." + SqlText.name(column))
                .collect(Collectors.joining(" AND "));
        DuckDbSession session = intake.session();
        try (LakeScan scan = snapshot.scan(partitionFilters(which))) {
            session.execute(
                    ("CREATE OR REPLACE TEMPORARY TABLE completed AS SELECT own.* REPLACE (%s), held.%s IS NULL AS _forebay_alone"
                                    + " FROM (%s) AS held RIGHT JOIN (FROM %s WHERE %s) AS own ON %s")
                            .formatted(
                                    replacements,
                                    Names.quote(wanted.get(0).name()),
                                    scan.sql(wanted, Optional.empty()),
                                    rows.name(),
                                    which,
                                    sameKey));
        }
        long alone = session.number("SELECT count(*) FROM completed WHERE _forebay_alone");
        if (alone > 0) {
            intake.findings()
                    .add(
                            "It updates some columns of keys that have no row any more. Their other columns are NULL",
                            alone);
        }
        rows.delete(which);
        session.execute("INSERT INTO %s SELECT * EXCLUDE (_forebay_alone) FROM completed".formatted(rows.name()));
    }

    private List<Filter> partitionFilters(String which) {
        List<RowTable.Placement> placements = rows.placements(which);
        List<Filter> filters = new ArrayList<>();
        for (Column column : table.partitionColumns()) {
            int place = table.partitionColumns().indexOf(column);
            List<Object> values = placements.stream()
                    .flatMap(
                            placement -> Stream.ofNullable(placement.partition().get(place)))
                    .distinct()
                    .toList();
            if (!values.isEmpty()
                    && placements.stream()
                            .allMatch(placement -> placement.partition().get(place) != null)) {
                filters.add(new Filter(column.name(), Filter.Operator.IN, values));
            }
        }
        return filters;
    }

    private Map<String, List<@Nullable Object>> partitions() {
        if (partitions == null) {
            Map<String, List<@Nullable Object>> found = new HashMap<>();
            List<Column> columns = table.partitionColumns();
            String outputs = columns.stream().map(HeldRows::held).collect(Collectors.joining(", "));
            try (LakeScan scan = snapshot.scan(List.of());
                    BatchStream values = intake.query(
                            "SELECT DISTINCT %s FROM (%s) AS held"
                                    .formatted(outputs, scan.sql(columns, Optional.empty())),
                            ArrowSchemas.of(columns).getFields())) {
                while (values.next()) {
                    for (int row = 0; row < values.batch().getRowCount(); row++) {
                        List<@Nullable Object> partition = RowTable.valuesOf(values.batch(), columns, row);
                        found.put(new PartitionPaths(table).of(partition), partition);
                    }
                }
            }
            partitions = found;
        }
        return partitions;
    }

    private static String held(Column column) {
        return TypeForm.SQL.convert("held." + Names.quote(column.name()), column.type(), TypeForm.ARROW);
    }
}
