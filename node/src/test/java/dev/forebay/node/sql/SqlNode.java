package dev.forebay.node.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Backend;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.model.value.Values;
import dev.forebay.model.value.VectorValues;
import dev.forebay.node.Node;
import dev.forebay.node.NodeSettings;
import dev.forebay.sql.Scripts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One node for a test class, spoken to in SQL. Closing it fails if any Arrow memory has leaked. */
public final class SqlNode implements BeforeAllCallback, AfterAllCallback {
    /** Options that leave flushing to the test. */
    static final String MANUAL_FLUSH = "'flush.interval' = '1d'";

    private final Duration timeLimit;
    private Path folder;
    private Node node;

    SqlNode(Duration timeLimit) {
        this.timeLimit = timeLimit;
    }

    public SqlNode() {
        this(Duration.ofMinutes(4));
    }

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        folder = Files.createTempDirectory("forebay-sql");
        node = Node.open(
                new NodeSettings(folder, folder.resolve("warehouse"), NodeSettings.MIN_MEMORY_BYTES, timeLimit));
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException {
        node.close();
        assertThat(node.allocator().getAllocatedMemory()).isZero();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    /** On the same folder. */
    public void restart() {
        node.close();
        assertThat(node.allocator().getAllocatedMemory()).isZero();
        node = Node.open(
                new NodeSettings(folder, folder.resolve("warehouse"), NodeSettings.MIN_MEMORY_BYTES, timeLimit));
    }

    public Backend backend() {
        return node;
    }

    Path folder() {
        return folder;
    }

    public TableDefinition table(String name) {
        return node.catalog().table(TableName.parse(name));
    }

    public BatchStream open(String statement) {
        return node.statements().execute(statement, new Cancellation());
    }

    /** Runs statements that have no result. */
    public void run(String script) {
        for (String statement : Scripts.split(script)) {
            try (BatchStream result = open(statement)) {
                assertThat(result.batch().getSchema().getFields()).isEmpty();
                assertThat(result.next()).isFalse();
            }
        }
    }

    public List<String> rows(String query) {
        return drain(open(query));
    }

    public ForebayException refusal(String statement, ErrorCode code, String... words) {
        ForebayException refusal = catchThrowableOfType(ForebayException.class, () -> rows(statement));
        assertThat(refusal)
                .as(statement)
                .isNotNull()
                .hasMessageContainingAll(words)
                .hasFieldOrPropertyWithValue("code", code);
        return refusal;
    }

    static List<String> drain(BatchStream stream) {
        try (stream) {
            List<String> rows = new ArrayList<>();
            while (stream.next()) {
                rows.addAll(rowsOf(stream.batch()));
            }
            return rows;
        }
    }

    /** Each row as its values with bars between them. */
    static List<String> rowsOf(VectorSchemaRoot batch) {
        return IntStream.range(0, batch.getRowCount())
                .mapToObj(row -> batch.getFieldVectors().stream()
                        .map(vector -> text(vector, row))
                        .collect(Collectors.joining("|")))
                .toList();
    }

    private static String text(FieldVector vector, int row) {
        Object value =
                VectorValues.read(vector, ArrowSchemas.typeOf(vector.getField()).orElseThrow(), row);
        return value == null ? "NULL" : Values.toText(value);
    }
}
