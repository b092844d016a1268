package dev.forebay.spark.write;

import dev.forebay.model.direct.Effect;
import dev.forebay.model.service.DirectWriteService;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.spark.read.ForebayScanBuilder;
import dev.forebay.spark.read.TableView;
import dev.forebay.spark.table.SparkTypes;
import dev.forebay.spark.table.TableHandle;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriteBuilder;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.SupportsDelta;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * One UPDATE, DELETE or MERGE, which writes only the rows that it changes. A keyed table's row is known by its key and
 * ordering value, and an append table's by {@link WholeRow all its values}.
 */
public final class RowChanges implements SupportsDelta {
    private final TableHandle table;
    private final Command command;

    public RowChanges(TableHandle table, Command command) {
        this.table = table;
        this.command = command;
    }

    /** The columns of what names a row, in order. */
    static List<Column> identityOf(TableDefinition table) {
        return table.isKeyed()
                ? Stream.concat(table.primaryKey().stream(), table.orderingColumn().stream())
                        .distinct()
                        .toList()
                : table.columns();
    }

    @Override
    public Command command() {
        return command;
    }

    @Override
    public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
        ForebayScanBuilder scan = TableView.now(table).newScanBuilder(options);
        return table.definition().isKeyed() ? scan : new WholeRowScan.Builder(scan, WholeRow.of(table.definition()));
    }

    @Override
    public NamedReference[] rowId() {
        TableDefinition definition = table.definition();
        Stream<String> names = definition.isKeyed()
                ? identityOf(definition).stream().map(Column::name)
                : Stream.of(WholeRow.of(definition).name());
        return names.map(name -> Expressions.column(SparkTypes.quote(name))).toArray(NamedReference[]::new);
    }

    @Override
    public DeltaWriteBuilder newWriteBuilder(LogicalWriteInfo info) {
        SparkSession session = SparkSession.active();
        DeltaWrite write = new DeltaWrite() {
            @Override
            public DeltaBatchWrite toBatch() {
                return new Job(session, info.schema());
            }
        };
        return new DeltaWriteBuilder() {
            @Override
            public DeltaWrite build() {
                return write;
            }
        };
    }

    private RowShape shapeOf(SparkSession session, StructType rows) {
        return RowShape.of(
                table.definition(), rows, session.sessionState().conf().sessionLocalTimeZone());
    }

    private final class Job extends BatchJob implements DeltaBatchWrite {
        private final RowShape identity;

        Job(SparkSession session, StructType rows) {
            super(
                    session,
                    WriteJob.begin(session, table, DirectWriteService.DEFAULT_TIMEOUT),
                    shapeOf(session, rows),
                    Effect.Revise::new,
                    true);
            identity = shapeOf(session, SparkTypes.schemaOf(identityOf(table.definition())));
        }

        @Override
        public DeltaWriterFactory createBatchWriterFactory(PhysicalWriteInfo tasks) {
            return new ChangeWriter.Factory(job, shape, identity, command);
        }
    }
}
