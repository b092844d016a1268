package dev.forebay.lake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.lake.layout.FileGroup;
import dev.forebay.model.batch.Allocators;
import dev.forebay.model.batch.ColumnView;
import dev.forebay.model.key.RecordKeys;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.hudi.index.bucket.BucketIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A stock writer must send each key to the file group in which Forebay keeps it. */
class BucketPropertyTest {
    private static final int BUCKETS = 4093;
    private static final List<String> PIECES = List.of("a", "b", "1", " ", "é", "😀", "__null__", "__empty__", "=");

    /** Hudi's parser never returns from some keys with a value that holds both a comma and a colon. */
    @ParameterizedTest
    @CsvSource({"a, ''", "a, p", "a, p q", "a b, ''", "b a n, p"})
    void theBucketIsHudis(String keyNames, String partitionNames) {
        String[] partition = partitionNames.isEmpty() ? new String[0] : partitionNames.split(" ");
        Tables spec = Tables.named("t").column("n", ColumnType.Scalar.BIGINT);
        List.of("a", "b", "p", "q").forEach(name -> spec.column(name, ColumnType.Scalar.VARCHAR));
        TableDefinition table = spec.key(
                        (keyNames + " " + partitionNames).strip().split(" "))
                .partitionedBy(partition)
                .define();
        List<Column> columns = table.recordKeyColumns();
        List<String> fields = columns.stream().map(Column::lakeName).toList();
        RecordKeys keys = new RecordKeys(table);
        Random random = new Random(1);
        try (BufferAllocator allocator = Allocators.root();
                VarCharVector text = new VarCharVector("key", allocator)) {
            for (int i = 0; i < 2000; i++) {
                List<Object> values = columns.stream()
                        .<Object>map(column -> column.name().equals("n") ? (Object) random.nextLong() : text(random))
                        .toList();
                try (VectorSchemaRoot row = RecordKeys.oneRow(columns, values, allocator)) {
                    keys.spell(ColumnView.of(row.getFieldVectors()), 1, text);
                }
                String recordKey = new String(text.get(0), UTF_8);
                assertThat(RecordKeys.bucketOf(keys.hash(values), BUCKETS))
                        .as(recordKey)
                        .isEqualTo(BucketIdentifier.getBucketId(recordKey, fields, BUCKETS));
            }
        }
    }

    @Test
    void theFileIdIsHudis() {
        assertThat(FileGroup.Id.ofBucket("", 4095).fileId()).isEqualTo(BucketIdentifier.newBucketFileIdForNBCC(4095));
    }

    private static String text(Random random) {
        String separator = random.nextBoolean() ? "," : ":";
        return IntStream.range(0, random.nextInt(5))
                .mapToObj(i -> random.nextInt(3) == 0 ? separator : PIECES.get(random.nextInt(PIECES.size())))
                .collect(Collectors.joining());
    }
}
