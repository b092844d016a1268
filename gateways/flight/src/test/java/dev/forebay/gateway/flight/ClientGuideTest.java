package dev.forebay.gateway.flight;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.client.ForebayClient;
import dev.forebay.client.Result;
import dev.forebay.client.Row;
import dev.forebay.client.TableWriter;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.AtomicWrite;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The examples of docs/java-client.md. */
class ClientGuideTest {
    @RegisterExtension
    static final TestServer SERVER = new TestServer();

    @Test
    void writesRowsAndReadsThemBack() {
        String url = SERVER.url();
        try (ForebayClient client = ForebayClient.connect(url)) {
            client.execute("CREATE TABLE orders (id BIGINT, item VARCHAR, price DECIMAL(8,2), PRIMARY KEY (id))");
            try (TableWriter writer = client.writer("orders")) {
                writer.upsert(1L, "tea", new BigDecimal("3.50"));
                writer.upsert(2L, "jam", "4.25");
                writer.delete(1L);
            }
            List<Row> rows = client.query("SELECT item, price FROM orders").toList();
            Optional<Row> jam = client.get("orders", 2L);

            assertThat(rows).hasToString("[{item=jam, price=4.25}]");
            assertThat(jam.orElseThrow().get("ITEM", String.class)).isEqualTo("jam");
            assertThat(client.get("orders", 1L)).isEmpty();
        }
    }

    @Test
    void loadsAndScansBatches() {
        ForebayClient client = SERVER.client();
        client.execute("CREATE TABLE readings (sensor BIGINT, level DOUBLE)");

        Schema schema = ArrowSchemas.of(client.table("readings").columns());
        try (VectorSchemaRoot batch = VectorSchemaRoot.create(schema, client.allocator());
                AtomicWrite load = client.beginWrite("readings", "readings-of-monday")) {
            for (int row = 0; row < 1000; row++) {
                ((BigIntVector) batch.getVector("sensor")).setSafe(row, row);
                ((Float8Vector) batch.getVector("level")).setSafe(row, row / 10.0);
            }
            batch.setRowCount(1000);
            load.add(batch);
            load.commit();
        }

        long found = 0;
        Selection high = Selection.of("sensor").where(Filter.of("level", Filter.Operator.GREATER, 90));
        try (Result scan = client.scan("readings", high)) {
            while (scan.next()) {
                found += scan.batch().getRowCount();
            }
        }

        assertThat(found).isEqualTo(99);
    }

    @Test
    void followsChangesFromASavedPosition() {
        ForebayClient client = SERVER.client();
        client.execute("CREATE TABLE clicks (page VARCHAR)");
        client.execute("INSERT INTO clicks VALUES ('home')");
        List<Row> seen = new ArrayList<>();

        String saved = "earliest";
        try (Subscription changes = client.subscribe("clicks", Start.parse(saved), Selection.ALL)) {
            while (seen.isEmpty()) {
                if (changes.poll(Duration.ofSeconds(1)) == Subscription.Poll.BATCH) {
                    seen.addAll(Row.listOf(changes.batch()));
                    saved = changes.position().orElseThrow().toString();
                }
            }
        }

        assertThat(seen.get(0).get("_op")).isEqualTo("insert");
        client.execute("INSERT INTO clicks VALUES ('cart')");
        try (Subscription rest = client.changes("clicks", Start.parse(saved), Selection.of("page"))) {
            assertThat(SubscriptionTest.take(rest, 1)).containsExactly("cart");
            assertThat(rest.poll(TestServer.PATIENCE)).isEqualTo(Subscription.Poll.END);
        }
    }
}
