package dev.forebay.spark.read;

import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.StoredFile;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.LakeNames;
import dev.forebay.spark.table.SparkTypes;
import dev.forebay.spark.vector.Constants;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** The wanted columns as a base file holds them, for Spark's Parquet reader. */
final class StoredColumns {
    /** Spark's reader fills a column of this name with each row's index in the file. */
    static final String ROW_INDEX = "_tmp_metadata_row_index";

    private final List<Column> wanted;
    private final List<Optional<Column>> stored;

    private StoredColumns(List<Column> wanted, List<Optional<Column>> stored) {
        this.wanted = wanted;
        this.stored = stored;
    }

    /** Empty if a column needs a conversion that Spark's reader does not make. */
    static Optional<StoredColumns> of(ReadRequest request, StoredFile file) {
        List<Column> wanted = request.wantedColumns();
        List<Optional<Column>> stored = wanted.stream()
                .map(column -> file.storedAs(request.table(), column))
                .toList();
        for (int i = 0; i < wanted.size(); i++) {
            ColumnType type = wanted.get(i).type();
            if (stored.get(i)
                    .filter(column -> !column.type().equals(type) || hasSpelledKeys(type))
                    .isPresent()) {
                return Optional.empty();
            }
        }
        boolean clashes = request.table().columnsAt(file.schemaVersion()).stream()
                .anyMatch(column -> column.lakeName().equalsIgnoreCase(ROW_INDEX));
        return clashes ? Optional.empty() : Optional.of(new StoredColumns(wanted, stored));
    }

    /** Of those that the file has, in the order wanted. */
    StructType schema() {
        return DataTypes.createStructType(stored.stream()
                .flatMap(Optional::stream)
                .map(column -> DataTypes.createStructField(column.lakeName(), lakeType(column.type()), true))
                .toList());
    }

    /** The wanted columns, from a batch that begins with those of {@link #schema}. One added since is NULL. */
    ColumnVector[] arrange(ColumnarBatch read) {
        ColumnVector[] columns = new ColumnVector[wanted.size()];
        int next = 0;
        for (int i = 0; i < columns.length; i++) {
            columns[i] = stored.get(i).isPresent()
                    ? read.column(next++)
                    : Constants.nulls(SparkTypes.of(wanted.get(i).type()));
        }
        return columns;
    }

    /** The lake keeps a map's keys as text, whatever their type. */
    private static boolean hasSpelledKeys(ColumnType type) {
        if (type instanceof ColumnType.ListOf list) {
            return hasSpelledKeys(list.element());
        }
        if (type instanceof ColumnType.MapOf map) {
            return !SparkTypes.of(map.key()).equals(DataTypes.StringType) || hasSpelledKeys(map.value());
        }
        return type instanceof ColumnType.StructOf struct
                && struct.members().stream().anyMatch(member -> hasSpelledKeys(member.type()));
    }

    private static DataType lakeType(ColumnType type) {
        if (type instanceof ColumnType.ListOf list) {
            return DataTypes.createArrayType(lakeType(list.element()), true);
        }
        if (type instanceof ColumnType.MapOf map) {
            return DataTypes.createMapType(DataTypes.StringType, lakeType(map.value()), true);
        }
        if (type instanceof ColumnType.StructOf struct) {
            List<String> names = LakeNames.assign(
                    struct.members().stream().map(ColumnType.Member::name).toList());
            return DataTypes.createStructType(IntStream.range(0, names.size())
                    .mapToObj(i -> DataTypes.createStructField(
                            names.get(i), lakeType(struct.members().get(i).type()), true))
                    .toList());
        }
        // Both kinds are the same microseconds, and only this one is read whether or not the file says UTC.
        return type == ColumnType.Scalar.TIMESTAMP ? DataTypes.TimestampType : SparkTypes.of(type);
    }
}
