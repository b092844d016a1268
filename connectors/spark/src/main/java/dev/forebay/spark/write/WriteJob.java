package dev.forebay.spark.write;

import dev.forebay.client.DirectWrite;
import dev.forebay.client.DirectWriter;
import dev.forebay.model.direct.Effect;
import dev.forebay.model.direct.Epoch;
import dev.forebay.model.direct.StagedFile;
import dev.forebay.model.table.Position;
import dev.forebay.spark.table.QueryPositions;
import dev.forebay.spark.table.TableHandle;
import java.io.Serializable;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.util.SerializableConfiguration;

/** One direct write, as Spark's driver and its tasks see it. */
record WriteJob(TableHandle table, DirectWrite write, Broadcast<SerializableConfiguration> hadoop)
        implements Serializable {

    static WriteJob begin(SparkSession session, TableHandle table, Duration timeout) {
        return new WriteJob(
                table,
                table.client().directWrites().begin(table.definition(), timeout),
                JavaSparkContext.fromSparkContext(session.sparkContext())
                        .broadcast(new SerializableConfiguration(
                                session.sessionState().newHadoopConf())));
    }

    TaskRows openTask(RowShape shape) {
        DirectWriter writer = table.client()
                .directWrites()
                .writer(write, new HadoopFolders(hadoop.value().value()));
        return new TaskRows(table.definition(), shape, writer, table.client().allocator());
    }

    /** Where the running query read the table. If it did not, where the table ended as the write began. */
    Position position(SparkSession session) {
        return read(session).orElseGet(write::position);
    }

    Optional<Position> read(SparkSession session) {
        return QueryPositions.current(session.sparkContext()).of(table);
    }

    void commit(WriterCommitMessage[] tasks, Effect effect) {
        table.client().directWrites().commit(write, filesOf(tasks), effect);
    }

    void commit(WriterCommitMessage[] tasks, Effect effect, Epoch epoch) {
        table.client().directWrites().commit(write, filesOf(tasks), effect, epoch);
    }

    void abort() {
        table.client().directWrites().abort(write);
    }

    private static List<StagedFile> filesOf(WriterCommitMessage[] tasks) {
        return Arrays.stream(tasks)
                .flatMap(task -> ((TaskFiles) task).files().stream())
                .toList();
    }
}
