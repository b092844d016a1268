package dev.forebay.lake.write;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.lake.Change;
import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeTable;
import dev.forebay.lake.Tables;
import dev.forebay.lake.TestLake;
import dev.forebay.model.table.TableDefinition;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PartitionSizingTest {
    private static final long GB = 1L << 30;

    @Test
    void aNewPartitionGetsWhatTheLargestRecentOneNeeds() {
        assertThat(PartitionSizing.bucketsFor(List.of(), 3)).isEqualTo(3);
        assertThat(PartitionSizing.bucketsFor(List.of(6 * GB), 3)).isEqualTo(3);
        assertThat(PartitionSizing.bucketsFor(List.of(20 * GB, GB), 3)).isEqualTo(12);
        assertThat(PartitionSizing.bucketsFor(List.of(20 * GB, GB, GB, GB), 3)).isEqualTo(3);
        assertThat(PartitionSizing.bucketsFor(List.of(1_000_000 * GB), 3)).isEqualTo(3072);
    }

    @Test
    void theCountIsKeptUnlessAnotherWriterHasBegunThePartition(@TempDir Path folder) throws Exception {
        try (TestLake test = new TestLake(folder)) {
            TableDefinition table = test.create(
                    Tables.ordered("t").key("id", "v").partitionedBy("v").option("buckets", "1"));
            LakeTable hudi = test.lake.table(table);
            String first = hudi.beginFlush(List.of());
            DataFile small =
                    test.write(table, first, List.of(Change.row(1, "big", 1))).get(0);
            DataFile big = new DataFile(small.partitionPath(), small.fileId(), small.path(), true, 1, 0, 7 * GB, 1);
            hudi.completeFlush(first, List.of(big), test.flushedPlus(table, 1));
            Files.createFile(
                    Files.createDirectory(Path.of(hudi.location(), "v=theirs")).resolve(".hoodie_partition_metadata"));

            String second = hudi.beginFlush(List.of());
            assertThat(Stream.of("big", "theirs", "new").map(value -> hudi.buckets(second, List.of(value))))
                    .containsExactly(1, 1, 4);
            hudi.rollBackPendingFlushes();
            Path configs = Path.of(hudi.location(), ".hoodie/.bucket_index/partition_bucket_index_meta/configs");
            assertThat(configs.resolve(Collections.max(TestLake.namesUnder(configs))))
                    .content()
                    .contains("v=new\\\\z,4;.*,1");
        }
    }
}
