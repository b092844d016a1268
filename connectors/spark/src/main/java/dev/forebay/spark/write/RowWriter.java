package dev.forebay.spark.write;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;

/** One attempt of one task. The files of an attempt that does not count go when the write ends. */
class RowWriter implements DataWriter<InternalRow> {
    final TaskRows rows;
    final RowShape shape;

    RowWriter(WriteJob job, RowShape shape) {
        this.shape = shape;
        rows = job.openTask(shape);
    }

    record Factory(WriteJob job, RowShape shape) implements DataWriterFactory, StreamingDataWriterFactory {
        @Override
        public DataWriter<InternalRow> createWriter(int partition, long task) {
            return new RowWriter(job, shape);
        }

        @Override
        public DataWriter<InternalRow> createWriter(int partition, long task, long epoch) {
            return createWriter(partition, task);
        }
    }

    @Override
    public void write(InternalRow row) {
        if (!shape.isOldImage(row)) {
            rows.add(shape, row, shape.isDelete(row));
        }
    }

    @Override
    public WriterCommitMessage commit() {
        return new TaskFiles(rows.finish());
    }

    @Override
    public void abort() {
        close();
    }

    @Override
    public void close() {
        rows.close();
    }
}
