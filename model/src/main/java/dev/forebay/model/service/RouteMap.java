package dev.forebay.model.service;

import dev.forebay.model.table.TableName;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one node knows of where a cluster's tables are served. It can be out of date, which costs only a detour.
 *
 * @param cluster the cluster's id; empty on a single node
 * @param version of two maps of one cluster, the later has the greater
 * @param node the one that gave this map, as the cluster calls it
 */
public record RouteMap(
        String cluster,
        long version,
        @Nullable NodeAddress node,
        List<NodeAddress> nodes,
        Map<TableName, NodeAddress> owners) {
    public static final RouteMap ALONE = new RouteMap("", 0, null, List.of(), Map.of());
}
