package dev.forebay.gateway.flight;

import static dev.forebay.gateway.flight.TestServer.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.client.Row;
import dev.forebay.client.wire.FlightMethods;
import dev.forebay.client.wire.Frame;
import dev.forebay.client.wire.ReceivedFrame;
import dev.forebay.ingest.Conformer;
import dev.forebay.model.batch.Allocators;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import dev.forebay.model.value.VectorValues;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.UnionMode;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Damaged messages, taken through the decoding of a put. */
class MalformedBatchTest {
    private static final TableDefinition TABLE = new TableSpec(
                    TableName.of("t"),
                    List.of(
                            new TableSpec.ColumnSpec("n", ColumnType.Scalar.BIGINT, true),
                            new TableSpec.ColumnSpec("tags", new ColumnType.ListOf(ColumnType.Scalar.VARCHAR), true)),
                    List.of(),
                    List.of(),
                    Map.of())
            .define(new TableId(1));

    private final BufferAllocator allocator = Allocators.root(64 << 20);
    private final VectorSchemaRoot batch = VectorSchemaRoot.create(ArrowSchemas.of(TABLE.columns()), allocator);

    @BeforeEach
    void fill() {
        for (int row = 0; row < 3; row++) {
            VectorValues.write(batch.getVector(0), ColumnType.Scalar.BIGINT, row, row);
            VectorValues.write(batch.getVector(1), TABLE.column("tags").type(), row, List.of("ab", "cd"));
        }
        batch.setRowCount(3);
    }

    @AfterEach
    void nothingLeaked() {
        batch.close();
        allocator.close();
    }

    @ParameterizedTest
    @CsvSource({"0, -1, negative or fall", "1, 5, negative or fall", "3, 7, past its elements"})
    void listOffsetsMustStayInside(int index, int offset, String message) {
        Frame frame = Frame.batch(batch, "");
        batch.getVector(1).getOffsetBuffer().setInt(4L * index, offset);
        assertFails(ErrorCode.INVALID_ARGUMENT, () -> decode(bytes(frame))).hasMessageContainingAll("'tags'", message);
    }

    @Test
    void textOffsetsMustStayInside() {
        Frame frame = Frame.batch(batch, "");
        batch.getVector(1).getChildrenFromFields().get(0).getOffsetBuffer().setInt(4L * 6, Integer.MAX_VALUE);
        assertFails(ErrorCode.INVALID_ARGUMENT, () -> decode(bytes(frame))).hasMessageContaining("past its data");
    }

    @Test
    void aBatchCannotClaimMoreRowsThanItHolds() {
        VectorSchemaRoot longer = new VectorSchemaRoot(batch.getSchema(), batch.getFieldVectors(), 1000);
        assertFails(ErrorCode.INVALID_ARGUMENT, () -> decode(bytes(Frame.batch(longer, ""))))
                .hasMessageContaining("its length is not the batch's");
    }

    @Test
    void aMessageWithAnyByteChangedIsTakenOrRefusedCleanly() throws IOException {
        byte[] whole = bytes(Frame.batch(batch, ""));
        assertThat(decode(whole)).isEqualTo(3);
        int refused = 0;
        for (int at = 0; at < whole.length; at++) {
            for (int value : new int[] {0, 1, 0x7f, 0xff}) {
                byte[] changed = whole.clone();
                changed[at] = (byte) value;
                try {
                    assertThat(decode(changed)).isBetween(0, 3);
                } catch (ForebayException refusal) {
                    assertThat(refusal.code().kind()).as(refusal.getMessage()).isNotEqualTo(ErrorCode.Kind.INTERNAL);
                    refused++;
                }
            }
        }
        assertThat(refused).isGreaterThan(whole.length);
    }

    @Test
    void schemasThatCannotBeCheckedAreRefused() {
        Field nested = Field.nullable("tags", ArrowType.Utf8.INSTANCE);
        for (int depth = 0; depth < 40; depth++) {
            nested = new Field("tags", FieldType.nullable(new ArrowType.List()), List.of(nested));
        }
        Schema deep = new Schema(List.of(nested));
        Schema union = new Schema(List.of(Field.nullable("n", new ArrowType.Union(UnionMode.Dense, new int[0]))));

        assertFails(ErrorCode.LIMIT_EXCEEDED, () -> open(deep)).hasMessageContaining("nested 33 deep");
        assertFails(ErrorCode.UNSUPPORTED, () -> open(union)).hasMessageContaining("'n' has the Arrow type Union");
    }

    private int decode(byte[] message) throws IOException {
        AtomicInteger rows = new AtomicInteger();
        try (IncomingBatches batches = open(batch.getSchema());
                Conformer conformer = Conformer.forProvenBuffers(TABLE, allocator);
                ReceivedFrame frame = receive(message)) {
            frame.check();
            batches.pass(
                    frame,
                    (foreign, dictionaries) -> rows.set(
                            Row.listOf(conformer.conform(foreign, dictionaries)).size()));
        }
        return rows.get();
    }

    private IncomingBatches open(Schema schema) throws IOException {
        try (ReceivedFrame frame = receive(bytes(Frame.schema(schema, "")))) {
            return new IncomingBatches(frame, allocator);
        }
    }

    private ReceivedFrame receive(byte[] message) {
        return FlightMethods.putAsServer(allocator).parseRequest(new ByteArrayInputStream(message));
    }

    private static byte[] bytes(Frame frame) throws IOException {
        return FlightMethods.putAsClient().streamRequest(frame).readAllBytes();
    }
}
