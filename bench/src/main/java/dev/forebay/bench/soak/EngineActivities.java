package dev.forebay.bench.soak;

import static dev.forebay.bench.soak.Load.RETENTIONS;
import static dev.forebay.bench.soak.Load.expect;
import static dev.forebay.bench.soak.Load.rowsOf;

import dev.forebay.bench.process.SparkProcess;
import dev.forebay.client.ForebayClient;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TTransport;

/** What query engines do to a soak's servers: through Flight SQL, the metastore, the connector and the lake itself. */
record EngineActivities(Load load, Secured servers, ForebayClient client) {
    private static final int KEYS = 1000;

    void addAll(SparkProcess spark, Path warehouse) {
        addFlightSql();
        addMetastore();
        addSpark(spark, warehouse.resolve("default/corrected"));
    }

    private void addFlightSql() {
        client.execute("CREATE TABLE reports (id INT PRIMARY KEY, n INT) WITH (%s)".formatted(RETENTIONS));
        load.add("flight_sql", Duration.ofSeconds(3), round -> {
            try (Connection jdbc = servers.flightSql();
                    PreparedStatement insert = jdbc.prepareStatement("INSERT INTO reports VALUES (?, ?)");
                    PreparedStatement query = jdbc.prepareStatement("SELECT max(n) FROM reports")) {
                insert.setInt(1, round % KEYS);
                insert.setInt(2, round);
                insert.executeUpdate();
                try (ResultSet result = query.executeQuery()) {
                    expect("report", result.next() ? result.getObject(1) : "no row", round);
                }
            }
        });
    }

    private void addMetastore() {
        load.add("metastore", Duration.ofSeconds(3), round -> {
            try (TTransport transport = servers.metastore()) {
                ThriftHiveMetastore.Client hive = new ThriftHiveMetastore.Client(new TBinaryProtocol(transport));
                expect("partition columns", hive.get_table("default", "events").getPartitionKeysSize(), 1);
                hive.get_partition_names("default", "events", (short) -1);
            }
        });
    }

    /** Stock Hudi writes one table, which the connector then copies to another and reads. */
    private void addSpark(SparkProcess spark, Path table) {
        for (String name : List.of("corrected", "copied")) {
            client.execute("CREATE TABLE %s (id BIGINT PRIMARY KEY, n INT) WITH (%s)".formatted(name, RETENTIONS));
        }
        load.add("spark", Duration.ofMinutes(1), round -> {
            spark.write(
                    "SELECT id, %d AS n, false AS _hoodie_is_deleted FROM range(%d)".formatted(round + 1, KEYS),
                    Map.of("path", table.toString()));
            client.execute("CALL sync('corrected')");
            List<Integer> sum = List.of((round + 1) * KEYS);
            expect("corrections", rowsOf(client, "SELECT sum(n) FROM corrected"), List.of(sum));
            spark.sql("INSERT INTO forebay.default.copied SELECT id, n FROM forebay.default.corrected");
            expect("copy", spark.sql("SELECT sum(n) FROM forebay.default.copied"), sum);
        });
    }
}
