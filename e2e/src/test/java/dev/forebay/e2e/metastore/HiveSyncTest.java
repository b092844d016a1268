package dev.forebay.e2e.metastore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.e2e.harness.HttpApi;
import dev.forebay.e2e.harness.ServerProcess;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server keeps a real Hive metastore up to date. */
@Tag("slow")
class HiveSyncTest {
    private static final short ALL = -1;

    private RealHive hive;

    @Test
    void itFollowsTablesColumnsAndPartitionsAndLeavesOtherTablesAlone(@TempDir Path folder) throws Exception {
        try (RealHive started = new RealHive(folder.resolve("hive"));
                ServerProcess server = new ServerProcess(folder)) {
            hive = started;
            HttpApi sql = server.start("--hive-sync", hive.uri(), "--hive-sync-interval", "500ms")
                    .http();
            sql.sql("CREATE DATABASE shop");
            sql.sql("CREATE TABLE shop.orders (note DATE, id INT, city VARCHAR) PARTITIONED BY (city)");
            sql.sql("INSERT INTO shop.orders (id, city) VALUES (1, 'a/b é'), (2, NULL)");
            sql.sql("CALL flush('shop.orders')");
            hive.awaitReady();
            eventually(this::partitions, List.of("city=__HIVE_DEFAULT_PARTITION__", "city=a%2Fb é"));

            Table foreign = hive.ask(client -> client.get_table("shop", "orders"));
            foreign.setTableName("taken");
            foreign.getParameters().remove("forebay.warehouse");
            hive.ask(client -> {
                client.create_table(foreign);
                return foreign;
            });
            sql.sql("CREATE TABLE shop.taken (other INT)");
            sql.sql("ALTER TABLE shop.orders ADD COLUMN amount DECIMAL(12,2)");
            eventually(client -> columns(client, "orders"), List.of("note date", "id int", "amount decimal(12,2)"));
            sql.sql("ALTER TABLE shop.orders DROP COLUMN note");
            eventually(client -> columns(client, "orders"), List.of("id int", "amount decimal(12,2)"));
            eventually(client -> partitions(client).size(), 2);
            sql.sql("DELETE FROM shop.orders WHERE city IS NULL");
            sql.sql("CALL flush('shop.orders')");
            eventually(this::partitions, List.of("city=a%2Fb é"));
            assertThat(sql.sql("SELECT id FROM shop.orders")).containsExactly("1");

            sql.sql("DROP TABLE shop.orders");
            eventually(client -> client.get_all_tables("shop"), List.of("taken"));
            eventually(client -> columns(client, "taken"), List.of("note date", "id int"));
            assertThat(server.log())
                    .contains("table shop.taken: it has a table of that name which is not from this warehouse");
        }
    }

    private List<String> partitions(ThriftHiveMetastore.Client client) throws TException {
        return client.get_partition_names("shop", "orders", ALL);
    }

    private static List<String> columns(ThriftHiveMetastore.Client client, String table) throws TException {
        return client.get_table("shop", table).getSd().getCols().stream()
                .filter(column -> !column.getName().startsWith("_hoodie"))
                .map(column -> column.getName() + " " + column.getType())
                .toList();
    }

    private <T> void eventually(RealHive.Question<T> question, T expected) {
        await().atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofMillis(300))
                .ignoreExceptionsInstanceOf(TException.class)
                .untilAsserted(() -> assertThat(hive.ask(question)).isEqualTo(expected));
    }
}
