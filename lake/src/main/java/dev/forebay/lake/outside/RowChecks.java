package dev.forebay.lake.outside;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.layout.PartitionPaths;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.batch.Rows;
import dev.forebay.model.batch.ValueChecks;
import dev.forebay.model.key.RecordKeys;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnExpression;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.ToIntFunction;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.types.pojo.Field;

/** Holds another writer's rows to the rules that our own writes meet, and notes those that lie in the wrong place. */
final class RowChecks {
    private static final String REPAIR = "Stock readers can show a key twice until Forebay has compacted the table";

    private final Intake intake;
    private final TableDefinition table;
    private final RowTable rows;
    private final int width;
    private boolean anyRefused;

    RowChecks(Intake intake, RowTable rows) {
        this.intake = intake;
        this.rows = rows;
        table = intake.table();
        width = table.columns().size();
    }

    /**
     * Removes the rows that the table cannot hold.
     *
     * @param buckets how many a partition has, by its path
     */
    void run(ToIntFunction<String> buckets) throws IOException, SQLException {
        new Regeneration(intake, rows).run();
        List<Field> layout =
                new ArrayList<>(ArrowSchemas.forMerge(table, table.columns()).getFields());
        layout.add(ArrowSchemas.field(RowTable.MISFIT, ColumnType.Scalar.INTEGER));
        layout.add(ArrowSchemas.field(RowTable.FILE, ColumnType.Scalar.INTEGER));
        layout.add(ArrowSchemas.field(RowTable.RECORD_KEY, ColumnType.Scalar.VARCHAR));
        String query = "SELECT %s, %s, %s, %s FROM %s"
                .formatted(
                        Changes.outputs(table.columns()),
                        RowTable.MISFIT,
                        RowTable.FILE,
                        RowTable.RECORD_KEY,
                        rows.name());
        try (ParquetCache.Draft refused = intake.context().resources().cache().draft()) {
            try (BufferedWriter sequences = Files.newBufferedWriter(refused.path());
                    BatchStream stream = intake.query(query, layout)) {
                while (stream.next()) {
                    Batch batch = new Batch(ColumnView.of(stream.batch().getFieldVectors()));
                    batch.checkValues();
                    if (table.isKeyed()) {
                        batch.checkKeys(buckets);
                    }
                    batch.listRefused(sequences);
                }
            }
            if (anyRefused) {
                rows.delete("%s IN (FROM read_csv(%s, header = false, auto_detect = false, columns = {'n': 'BIGINT'}))"
                        .formatted(RowTable.SEQUENCE, SqlText.files(List.of(refused.path()))));
            }
        }
        checkPartitions();
    }

    private void checkPartitions() {
        PartitionPaths paths = new PartitionPaths(table);
        for (RowTable.Placement placement : rows.placements("true")) {
            DataFile file = placement.file();
            if (!paths.of(placement.partition()).equals(file.partitionPath())) {

                intake.findings()
                        .add(
                                "The folder '%s' got rows of a partition that Forebay spells '%s'. They were taken in, and are written again in the right place"
                                        .formatted(file.partitionPath(), paths.of(placement.partition())));
            }
        }
    }

    /** One batch of the rows. */
    private final class Batch {
        private final ColumnView[] views;
        private final int count;
        private final BitSet refused = new BitSet();

        Batch(ColumnView[] views) {
            this.views = views;
            count = views[width].rows();
        }

        void checkValues() {
            ColumnView misfits = views[width + 2];
            for (int row = 0; misfits.nulls() < count && row < count; row++) {
                if (!misfits.isNull(row)) {
                    refuseValue(row, table.columns().get((int) misfits.getLong(row)));
                }
            }
            for (int i = 0; i < width; i++) {
                Column column = table.columns().get(i);
                checkPresent(views[i], column);
                checkInRangeOfFormula(column);
                for (int from = 0; from < count; ) {
                    ValueChecks.Misfit misfit =
                            ValueChecks.firstMisfit(views[i], column.type(), Rows.range(from, count));
                    if (misfit == null) {
                        break;
                    }
                    refuseValue(misfit.row(), column);
                    from = misfit.row() + 1;
                }
            }
        }

        void checkKeys(ToIntFunction<String> buckets) {
            RecordKeys recordKeys = new RecordKeys(table);
            ColumnView[] key = ColumnView.pick(views, table.indexesOf(table.recordKeyColumns()));
            try (VarCharVector spelled = new VarCharVector("key", intake.allocator())) {
                recordKeys.spell(key, count, spelled);
                spelled.setValueCount(count);
                ColumnView ours = ColumnView.of(spelled);
                ColumnView theirs = views[width + 4];
                DataFile file = null;
                int bucket = -1;
                int bucketCount = 1;
                for (int row = refused.nextClearBit(0); row < count; row = refused.nextClearBit(row + 1)) {
                    if (file == null || !file.equals(fileOf(row))) {
                        file = fileOf(row);
                        bucket = KeyedIntake.bucketOf(file);
                        bucketCount = buckets.applyAsInt(file.partitionPath());
                    }
                    if (theirs.isNull(row) || !ours.sameAs(row, theirs, row)) {
                        misplaced(file, "a record key that is not spelled as Forebay spells it");
                    } else if (bucket >= 0 && bucket != RecordKeys.bucketOf(recordKeys.hash(key, row), bucketCount)) {
                        misplaced(file, "a key of another bucket of the partition's " + bucketCount);
                    }
                }
            }
        }

        void listRefused(BufferedWriter sequences) throws IOException {
            for (int row = refused.nextSetBit(0); row >= 0; row = refused.nextSetBit(row + 1)) {
                sequences.write(views[width + 1].getLong(row) + "\n");
            }
        }

        /** DuckDB has more years than a formula, on whose limits pruning counts. */
        private void checkInRangeOfFormula(Column column) {
            ColumnExpression expression = column.expression();
            if (expression == null || expression.formula() == null) {
                return;
            }
            ColumnView input =
                    views[table.indexOf(table.column(expression.inputs().get(0)))];
            for (int row = 0; row < count; row++) {
                try {
                    if (!input.isNull(row)) {
                        expression.formula().apply(input.getLong(row));
                    }
                } catch (ArithmeticException outOfRange) {
                    refuseValue(row, column);
                }
            }
        }

        private void checkPresent(ColumnView values, Column column) {
            boolean isKey = table.primaryKey().contains(column);
            boolean orders = table.orderingColumn().filter(column::equals).isPresent();
            if (values.nulls() == 0 || (column.nullable() && !isKey && !orders)) {
                return;
            }
            for (int row = 0; row < count; row++) {
                if (values.isNull(row) && (isKey || !views[width].getBoolean(row))) {
                    refuse(row, "NULL in the %scolumn '%s'".formatted(isKey ? "key " : "", column.name()));
                }
            }
        }

        private void refuseValue(int row, Column column) {
            refuse(row, "a value that the column '%s' of type %s cannot hold".formatted(column.name(), column.type()));
        }

        private void refuse(int row, String what) {
            if (!refused.get(row)) {
                refused.set(row);
                anyRefused = true;
                intake.findings()
                        .add("Rows with %s were left out; correct them and write them again".formatted(what), 1);
            }
        }

        private void misplaced(DataFile file, String what) {
            intake.findings()
                    .add(
                            "The file %s has rows with %s. They were taken in. %s".formatted(file.path(), what, REPAIR),
                            1);
        }

        private DataFile fileOf(int row) {
            return rows.files().get((int) views[width + 3].getLong(row));
        }
    }
}
