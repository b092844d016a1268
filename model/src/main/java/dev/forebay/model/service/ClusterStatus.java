package dev.forebay.model.service;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A cluster as its leading master sees it. Nodes are named by their addresses.
 *
 * @param settled whether every group is served at its home, with its replicas in step, and no plan is under way
 * @param warnings what is wrong, and what the cluster would not survive
 */
public record ClusterStatus(
        String id, boolean settled, List<NodeStatus> nodes, List<GroupStatus> groups, List<String> warnings) {
    /** Where a node stands. */
    public enum State {
        UP,
        DOWN,
        DRAINING,
        /** It holds nothing, and can be stopped for good. */
        DRAINED,
        /** A node with another data folder has taken its address. */
        REPLACED
    }

    /** @param load of the tables that it serves, smoothed */
    public record NodeStatus(
            String address,
            String id,
            String zone,
            List<String> roles,
            State state,
            boolean leadsMasters,
            int replicas,
            int tables,
            Load load) {}

    /** @param owner null while nobody serves it */
    public record GroupStatus(
            int id,
            @Nullable String owner,
            String home,
            List<String> replicas,
            List<String> inStep,
            long epoch,
            List<String> tables) {}

    /** What tables ask of their server. */
    public record Load(double writtenBytesPerSecond, double memoryBytes, double readsPerSecond, double readers) {
        public static final Load NONE = new Load(0, 0, 0, 0);

        public Load plus(Load other) {
            return new Load(
                    writtenBytesPerSecond + other.writtenBytesPerSecond,
                    memoryBytes + other.memoryBytes,
                    readsPerSecond + other.readsPerSecond,
                    readers + other.readers);
        }

        public Load times(double factor) {
            return new Load(
                    writtenBytesPerSecond * factor, memoryBytes * factor, readsPerSecond * factor, readers * factor);
        }
    }

    /** Of a node that was started without masters, and so measures no load. */
    public static ClusterStatus alone(String address, List<String> tables) {
        List<String> self = List.of(address);
        return new ClusterStatus(
                "",
                true,
                List.of(new NodeStatus(
                        address,
                        "",
                        "",
                        List.of("master", "table-server"),
                        State.UP,
                        true,
                        1,
                        tables.size(),
                        Load.NONE)),
                List.of(new GroupStatus(1, address, address, self, self, 0, tables)),
                List.of("This is a single node: the loss of its disk loses what has not reached the warehouse"));
    }
}
