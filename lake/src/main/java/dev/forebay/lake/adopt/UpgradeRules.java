package dev.forebay.lake.adopt;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.layout.TableOwnership;
import dev.forebay.lake.merge.Changes;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableHome;
import dev.forebay.model.table.TableOptions;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hudi.common.config.RecordMergeMode;
import org.apache.hudi.common.table.HoodieTableConfig;
import org.apache.hudi.common.table.timeline.HoodieInstant;
import org.apache.hudi.common.table.timeline.HoodieTimeline;
import org.jspecify.annotations.Nullable;

/** Refuses the upgrade of a table that would lose rows by it, or treat later writes otherwise than its owner did. */
final class UpgradeRules {
    private final Adoption adoption;
    private final TableDefinition table;
    private final AdoptedState state;
    private final OwnerTimeline timeline;
    private final OwnerTable owner;

    UpgradeRules(Adoption adoption, TableDefinition table, AdoptedState state, OwnerTimeline timeline) {
        this.adoption = adoption;
        this.table = table;
        this.state = state;
        this.timeline = timeline;
        owner = timeline.table();
    }

    static TableDefinition upgraded(TableDefinition adopted, @Nullable String ordering) {
        Map<String, String> options = new HashMap<>(adopted.options().given());
        List<Column> required = new ArrayList<>(adopted.primaryKey());
        if (ordering != null) {
            options.put(TableOptions.ORDERING, ordering);
            required.add(adopted.column(ordering));
        }
        return OwnerColumns.withNotNull(adopted, required)
                .withOptions(new TableOptions(options))
                .withHome(new TableHome(requireNonNull(adopted.home()).uri(), false));
    }

    static ForebayException ownerWrote(TableDefinition table) {
        return new ForebayException(
                ErrorCode.CONFLICT,
                "Cannot upgrade table %s: its owner has written to it meanwhile. Stop its writers, and try again"
                        .formatted(table.name()));
    }

    /** Gives the name of the ordering column, if the table has one. */
    Optional<String> check() throws IOException, SQLException {
        checkSettings();
        checkTimeline();
        if (!table.isKeyed()) {
            return Optional.empty();
        }
        Optional<Column> ordering = ordering();
        checkRows(ordering);
        return ordering.map(Column::name);
    }

    private void checkSettings() {
        HoodieTableConfig config = owner.config();
        refuseIf(
                config.getProps().containsKey(TableOwnership.TABLE_ID_KEY),
                "another Forebay table writes to it; detach that one first");
        for (String lacking : new OwnerColumns(state.schema()).refusals()) {
            throw refused(lacking);
        }
        refuseIf(
                (!owner.keyFields().isEmpty() && !table.isKeyed())
                        || owner.partitionFields().size()
                                != table.partitionColumns().size(),
                "its key or its partition comes from a nested field");
        refuseIf(
                owner.partitionsByPeriod(),
                "its partitions are periods of a timestamp, and Forebay's are a column's values");
        refuseIf(config.isCDCEnabled(), "it keeps Hudi's change data capture files, which Forebay does not write");
        refuseIf(
                !owner.replacesWholeRows() || !config.getTableMergeProperties().isEmpty(),
                "its rows are merged by a payload class, partial updates or delete markers, and Forebay's rule is that a whole row wins");
    }

    private void checkTimeline() throws IOException {
        for (HoodieInstant instant : timeline.instants()) {
            String named = instant.getAction() + " " + instant.requestedTime();
            refuseIf(!instant.isCompleted(), "its " + named + " is unfinished; let it finish, or roll it back");
            refuseIf(
                    instant.getAction().equals(HoodieTimeline.SAVEPOINT_ACTION),
                    "its " + named + " would be lost; delete it first, as with Spark's CALL delete_savepoint");
        }
        if (!timeline.completedBeyond(state.taken()).isEmpty()
                || timeline.undone(state.taken()).isPresent()) {
            throw ownerWrote(table);
        }
    }

    /** A table whose later write wins has none, even if it names a field by which to combine the rows of one write. */
    private Optional<Column> ordering() {
        List<String> fields = owner.config().getOrderingFields();
        if (owner.mergeMode() != RecordMergeMode.EVENT_TIME_ORDERING || fields.isEmpty()) {
            return Optional.empty();
        }
        refuseIf(
                fields.size() > 1 || fields.get(0).contains("."),
                "it is ordered by " + fields + ", and Forebay orders by one column");
        Optional<Column> column = table.findColumn(fields.get(0));
        if (column.isPresent()) {
            ColumnType type = column.get().type();
            refuseIf(
                    type.isNested() || type == ColumnType.Scalar.BOOLEAN || type == ColumnType.Scalar.BLOB,
                    "it is ordered by column '%s', and Forebay cannot order by a %s".formatted(fields.get(0), type));
        }
        return column;
    }

    private void checkRows(Optional<Column> ordering) throws IOException, SQLException {
        List<Column> key = table.primaryKey();
        try (SliceReader reader = new SliceReader(adoption, state.schema(), state.shapes());
                DuckDbSession session = adoption.resources().compactionDuckDb().session(key)) {
            for (Column column : Changes.including(key, ordering.stream().toList())) {
                String values = key.contains(column)
                        ? reader.keys(state.slices(), List.of(column))
                        : reader.rows(state.slices(), List.of(column));
                long nulls = session.number(
                        "SELECT count(*) FROM (%s) WHERE %s IS NULL".formatted(values, SliceReader.name(column)));
                refuseIf(
                        nulls > 0,
                        "column '%s' is NULL in %d of its rows, and a key or ordering column never is"
                                .formatted(column.name(), nulls));
            }
            long repeated = session.number("SELECT count(*) FROM (SELECT 1 FROM (%s) GROUP BY %s HAVING count(*) > 1)"
                    .formatted(reader.keys(state.slices(), key), SliceReader.names(key)));
            refuseIf(
                    repeated > 0,
                    "%d of its keys (%s) have more than one row, and only one would be left"
                            .formatted(repeated, SliceReader.names(key)));
        }
    }

    private void refuseIf(boolean fault, String reason) {
        if (fault) {
            throw refused(reason);
        }
    }

    private ForebayException refused(String reason) {
        return new ForebayException(ErrorCode.UNSUPPORTED, "Cannot upgrade table " + table.name() + ": " + reason);
    }
}
