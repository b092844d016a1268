package dev.forebay.spark.read;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.plan.FileRange;
import dev.forebay.model.plan.Split;
import dev.forebay.spark.vector.SelectedColumn;
import java.io.Closeable;
import java.io.IOException;
import java.util.BitSet;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.parquet.filter2.predicate.FilterPredicate;
import org.apache.parquet.hadoop.ParquetInputFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetReadSupport;
import org.apache.spark.sql.execution.datasources.parquet.VectorizedParquetRecordReader;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** A split's range of a base file, through the vectorized reader that Spark has for plain Parquet. */
final class BaseFileReader implements Closeable {
    private static final int BATCH_ROWS = 4096;
    private static final String NO_REBASE = "CORRECTED";

    private final VectorizedParquetRecordReader parquet =
            new VectorizedParquetRecordReader(null, NO_REBASE, "UTC", NO_REBASE, "UTC", false, BATCH_ROWS);
    private final FileRange range;
    private final ColumnarBatch decoded;
    private final ColumnarBatch arranged;
    private final boolean hasRowIndex;
    private final int[] kept = new int[BATCH_ROWS];
    private BitSet skipped = new BitSet();
    private int rowsRead;
    private boolean ended;

    private BaseFileReader(Split split, FileRange range, StoredColumns columns, Path path, Configuration hadoop)
            throws IOException {
        this.range = range;
        Optional<FilterPredicate> predicate = RowGroupPredicates.of(split.request(), range.file());
        // Once row groups can be left out, counting rows no longer tells which of them to skip.
        hasRowIndex = predicate.isPresent() && split.kind() != Split.Kind.PLAIN;
        JobConf job = settings(
                hadoop,
                hasRowIndex ? columns.schema().add(StoredColumns.ROW_INDEX, DataTypes.LongType) : columns.schema());
        predicate.ifPresent(filter -> ParquetInputFormat.setFilterPredicate(job, filter));
        try {
            parquet.initialize(
                    new FileSplit(path, range.start(), range.length(), new String[0]),
                    new TaskAttemptContextImpl(job, new TaskAttemptID()));
            decoded = parquet.resultBatch();
        } catch (InterruptedException interrupted) {
            parquet.close();
            throw ForebayException.interrupted(interrupted);
        } catch (IOException | RuntimeException failure) {
            parquet.close();
            throw failure;
        }
        arranged = new ColumnarBatch(columns.arrange(decoded));
    }

    /** Empty if the split has no base file, or none that Spark can open and decode as it is. */
    static Optional<BaseFileReader> open(Split split, HadoopFiles files) {
        return split.base()
                .flatMap(range -> StoredColumns.of(split.request(), range.file())
                        .flatMap(columns -> files.attempt(
                                range.file().location(),
                                (path, hadoop) -> new BaseFileReader(split, range, columns, path, hadoop))));
    }

    /** Bit 0 is the range's first row. */
    void skip(BitSet rows) {
        skipped = rows;
    }

    /** At least one row, valid until the next call; or null at the end. */
    @Nullable
    ColumnarBatch next() throws IOException {
        while (!ended && parquet.nextBatch()) {
            int rows = decoded.numRows();
            arranged.setNumRows(rows);
            if (skipped.isEmpty()) {
                return arranged;
            }
            int count = keep(rows);
            if (count > 0) {
                return SelectedColumn.select(arranged, kept, count);
            }
        }
        ended = true;
        return null;
    }

    @Override
    public void close() throws IOException {
        parquet.close();
    }

    private int keep(int rows) {
        ColumnVector indexes = hasRowIndex ? decoded.column(decoded.numCols() - 1) : null;
        int count = 0;
        for (int row = 0; row < rows; row++) {
            kept[count] = row;
            count += skipped.get(indexes == null ? rowsRead + row : (int) (indexes.getLong(row) - range.firstRow()))
                    ? 0
                    : 1;
        }
        rowsRead += rows;
        return count;
    }

    /** Spark's reader takes all of these from Hadoop's settings, and has no defaults for them. */
    private static JobConf settings(Configuration hadoop, StructType schema) {
        JobConf job = new JobConf(hadoop);
        job.set(ParquetInputFormat.READ_SUPPORT_CLASS, ParquetReadSupport.class.getName());
        job.set(ParquetReadSupport.SPARK_ROW_REQUESTED_SCHEMA(), schema.json());
        job.setBoolean(SQLConf.CASE_SENSITIVE().key(), true);
        job.setBoolean(SQLConf.PARQUET_BINARY_AS_STRING().key(), false);
        job.setBoolean(SQLConf.PARQUET_INT96_AS_TIMESTAMP().key(), true);
        job.setBoolean(SQLConf.PARQUET_INFER_TIMESTAMP_NTZ_ENABLED().key(), true);
        job.setBoolean(SQLConf.LEGACY_PARQUET_NANOS_AS_LONG().key(), false);
        return job;
    }
}
