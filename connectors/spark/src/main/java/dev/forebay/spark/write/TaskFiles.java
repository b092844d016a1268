package dev.forebay.spark.write;

import dev.forebay.model.direct.StagedFile;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** What one attempt of a task wrote. Spark hands the driver that of only one, maybe by Kryo, which takes no records. */
final class TaskFiles implements WriterCommitMessage {
    private static final long serialVersionUID = 1L;

    private final long[][] files;

    TaskFiles(List<StagedFile> written) {
        files = written.stream()
                .map(file -> new long[] {file.shard(), file.id(), file.rows(), file.bytes()})
                .toArray(long[][]::new);
    }

    List<StagedFile> files() {
        return Arrays.stream(files)
                .map(file -> new StagedFile((int) file[0], file[1], file[2], file[3]))
                .toList();
    }
}
