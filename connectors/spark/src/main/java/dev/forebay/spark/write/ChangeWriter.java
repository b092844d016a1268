package dev.forebay.spark.write;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.spark.table.SparkTypes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.TypeUtils;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.RowLevelOperation.Command;
import org.apache.spark.sql.types.DataType;

/** One attempt of one task of an UPDATE, DELETE or MERGE. */
final class ChangeWriter extends RowWriter implements DeltaWriter<InternalRow> {
    private final TableDefinition table;
    private final RowShape identity;
    private final List<Guard> guards = new ArrayList<>();

    /** @param identity of what names a row */
    record Factory(WriteJob job, RowShape shape, RowShape identity, Command command) implements DeltaWriterFactory {
        @Override
        public DeltaWriter<InternalRow> createWriter(int partition, long task) {
            return new ChangeWriter(this);
        }
    }

    /** A column that an update must leave as it is or, if it is not in the key, must not lower. */
    private record Guard(
            Column column, boolean inKey, int oldOrdinal, int newOrdinal, DataType type, Comparator<Object> order) {}

    private ChangeWriter(Factory factory) {
        super(factory.job, factory.shape);
        table = factory.job.table().definition();
        identity = factory.identity;
        for (RowShape.Source old : table.isKeyed() ? identity.sources() : List.<RowShape.Source>of()) {
            Column column = table.columns().get(old.column());
            boolean inKey = table.primaryKey().contains(column);
            DataType type = SparkTypes.of(column.type());
            // To a MERGE, a source row with a lower ordering value is a late row, which loses.
            shape.sources().stream()
                    .filter(given -> given.column() == old.column() && (inKey || factory.command == Command.UPDATE))
                    .forEach(given -> guards.add(new Guard(
                            column,
                            inKey,
                            old.ordinal(),
                            given.ordinal(),
                            type,
                            TypeUtils.getInterpretedOrdering(type))));
        }
    }

    @Override
    public void delete(InternalRow metadata, InternalRow id) {
        rows.add(
                identity, table.isKeyed() ? id : id.getStruct(0, table.columns().size()), true);
    }

    @Override
    public void update(InternalRow metadata, InternalRow id, InternalRow row) {
        if (!table.isKeyed()) {
            delete(metadata, id);
        }
        for (Guard guard : guards) {
            Object before = id.get(guard.oldOrdinal, guard.type);
            int order = row.isNullAt(guard.newOrdinal)
                    ? 0
                    : guard.order.compare(row.get(guard.newOrdinal, guard.type), before);
            if (order < 0 || (order > 0 && guard.inKey)) {
                throw new ForebayException(
                        ErrorCode.INVALID_ROW,
                        (guard.inKey
                                        ? "An update of table %s cannot change its key column '%s'; delete the row and insert another"
                                        : "An update of table %s cannot lower its ordering column '%s', since the row would lose to the old one")
                                .formatted(table.name(), guard.column.name()));
            }
        }
        insert(row);
    }

    @Override
    public void insert(InternalRow row) {
        write(row);
    }
}
