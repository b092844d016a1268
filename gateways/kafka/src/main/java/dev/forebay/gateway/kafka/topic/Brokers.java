package dev.forebay.gateway.kafka.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.gateway.kafka.api.Connection;
import dev.forebay.model.service.Backend;
import dev.forebay.model.service.NodeAddress;
import dev.forebay.model.service.RouteMap;
import dev.forebay.model.table.TableName;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The nodes as brokers. A table's owner leads all its partitions. No call waits. */
public final class Brokers {
    private static final int SINGLE_NODE_ID = 1;

    /** Clients give their connection to a coordinator an id from the top of the range. */
    private static final int IDS = 1_000_000_000;

    private final Backend backend;
    private final @Nullable InetSocketAddress advertised;

    /** @param advertised where clients find a single node; null for wherever each of them has reached it */
    public Brokers(Backend backend, @Nullable InetSocketAddress advertised) {
        this.backend = backend;
        this.advertised = advertised;
    }

    /** Its id follows from its address, so all nodes agree on it. */
    public static Broker at(NodeAddress node) {
        CRC32C hash = new CRC32C();
        hash.update(node.toString().getBytes(UTF_8));
        return new Broker((int) (hash.getValue() % IDS), node.host(), node.kafkaPort());
    }

    public Broker self(Connection connection) {
        NodeAddress node = backend.routes(List.of()).node();
        if (node != null) {
            return at(node);
        }
        InetSocketAddress local = connection.localAddress();
        return advertised == null
                ? new Broker(SINGLE_NODE_ID, local.getAddress().getHostAddress(), local.getPort())
                : new Broker(SINGLE_NODE_ID, advertised.getHostString(), advertised.getPort());
    }

    public List<Broker> all(Connection connection) {
        List<NodeAddress> nodes = backend.routes(List.of()).nodes();
        return nodes.isEmpty()
                ? List.of(self(connection))
                : nodes.stream().map(Brokers::at).toList();
    }

    /** Empty while nobody serves the table. */
    public Optional<Broker> leaderOf(TableName table, Connection connection) {
        RouteMap routes = backend.routes(List.of(table));
        return routes.node() == null
                ? Optional.of(self(connection))
                : Optional.ofNullable(routes.owners().get(table)).map(Brokers::at);
    }

    public String clusterId() {
        String cluster = backend.routes(List.of()).cluster();
        return cluster.isEmpty() ? "forebay" : cluster;
    }
}
