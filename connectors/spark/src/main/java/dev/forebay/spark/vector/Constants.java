package dev.forebay.spark.vector;

import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;

/** Vectors with one value in every row, however many rows a batch has. */
public final class Constants {
    private Constants() {}

    public static ColumnVector nulls(DataType type) {
        ConstantColumnVector vector = new ConstantColumnVector(1, type);
        if (type instanceof StructType struct) {
            for (int i = 0; i < struct.length(); i++) {
                vector.setChild(i, (ConstantColumnVector) nulls(struct.fields()[i].dataType()));
            }
        }
        vector.setNull();
        return vector;
    }

    public static ColumnVector text(String value) {
        ConstantColumnVector vector = new ConstantColumnVector(1, DataTypes.StringType);
        vector.setUtf8String(UTF8String.fromString(value));
        return vector;
    }
}
