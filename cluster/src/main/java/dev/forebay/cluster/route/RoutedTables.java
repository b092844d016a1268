package dev.forebay.cluster.route;

import dev.forebay.cluster.peer.Peers;
import dev.forebay.master.topology.Group;
import dev.forebay.model.plan.PlanService;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.service.DirectWriteService;
import dev.forebay.model.service.TableReads;
import dev.forebay.model.service.TableServices;
import dev.forebay.model.service.TableWrites;
import java.util.function.ToDoubleFunction;
import org.apache.arrow.memory.BufferAllocator;

/** Every table of the cluster, as one node offers it to its gateways. It also answers the other nodes for its own. */
public final class RoutedTables implements AutoCloseable {
    private final Forwarding forwarding;
    private final BufferAllocator allocator;
    private final RoutedCatalog catalog;
    private final RoutedServices services;
    private final RoutedWrites writes;
    private final RoutedDirectWrites directWrites;

    /** @param load how busy a group's owner is, from 0 to 1. New tables go to the least busy, then to the emptiest. */
    public RoutedTables(DecidedRoutes routes, Peers peers, ToDoubleFunction<Group> load, BufferAllocator allocator) {
        this.allocator = allocator;
        forwarding = new Forwarding(routes, peers);
        catalog = new RoutedCatalog(forwarding, load);
        services = new RoutedServices(forwarding);
        writes = new RoutedWrites(forwarding, allocator);
        directWrites = new RoutedDirectWrites(forwarding);
    }

    /** Each look-up sees every change that was acknowledged before it began, on any node. */
    public Catalog catalog() {
        return catalog;
    }

    public TableServices services() {
        return services;
    }

    public TableWrites writes() {
        return writes;
    }

    public DirectWriteService directWrites() {
        return directWrites;
    }

    /** Call this once. {@code local} reads the tables that this node owns, for other nodes too. */
    public TableReads readsThrough(TableReads local) {
        return new RoutedReads(forwarding, local, allocator);
    }

    /** As {@link #readsThrough}. */
    public PlanService plansThrough(PlanService local) {
        return new RoutedPlans(forwarding, local, allocator);
    }

    @Override
    public void close() {
        writes.close();
    }
}
