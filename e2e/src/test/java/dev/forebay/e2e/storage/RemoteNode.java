package dev.forebay.e2e.storage;

import dev.forebay.e2e.harness.PlanAgreement;
import dev.forebay.lake.storage.Storage;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.service.Metric;
import dev.forebay.node.Node;
import dev.forebay.node.NodeSettings;
import dev.forebay.node.SmallLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A node in this process, with a warehouse of its own on a storage server. */
final class RemoteNode implements AutoCloseable {
    static final long LOG_BYTES = 1 << 20;
    static final long CACHE_BYTES = 200_000;

    private final NodeSettings settings;
    private volatile Node node;

    RemoteNode(Path data, StorageServer server) {
        settings = new NodeSettings(
                data,
                Storage.path(server.newFolder()),
                NodeSettings.MIN_MEMORY_BYTES,
                Duration.ofMinutes(2),
                server.settings(),
                CACHE_BYTES);
        node = SmallLog.open(settings, LOG_BYTES);
    }

    Path warehouse() {
        return settings.warehouse();
    }

    Node backend() {
        return node;
    }

    void checkpoint() {
        node.checkpoint();
    }

    /** The cache starts empty. */
    void restart() {
        node.close();
        node = SmallLog.open(settings, LOG_BYTES);
    }

    /** Each row's values, with a bar between them. */
    List<String> sql(String statement) {
        List<String> rows = new ArrayList<>();
        try (BatchStream result = node.statements().execute(statement, new Cancellation())) {
            while (result.next()) {
                for (int i = 0; i < result.batch().getRowCount(); i++) {
                    int row = i;
                    rows.add(result.batch().getFieldVectors().stream()
                            .map(column -> String.valueOf(column.getObject(row)))
                            .collect(Collectors.joining("|")));
                }
            }
        }
        return rows;
    }

    void checkReadPlan(String table) {
        PlanAgreement.check(node, table);
    }

    int checkReadPlan(String table, Filter filter) {
        return PlanAgreement.check(node, table, filter);
    }

    double metric(String name) {
        return node.metrics().stream()
                .filter(metric -> metric.name().equals("forebay_" + name))
                .mapToDouble(Metric::value)
                .sum();
    }

    long cachedBytes() throws IOException {
        try (Stream<Path> copies = Files.list(settings.data().resolve("cache/blocks"))) {
            return copies.mapToLong(copy -> copy.toFile().length()).sum();
        }
    }

    /** Fails if any Arrow memory has leaked. */
    @Override
    public void close() {
        node.close();
    }
}
