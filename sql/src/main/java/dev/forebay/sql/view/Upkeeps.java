package dev.forebay.sql.view;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.sql.duckdb.DeepStacks;
import dev.forebay.sql.duckdb.Runs;
import dev.forebay.tableserver.ViewAccess;
import dev.forebay.tableserver.shard.Waits;
import dev.forebay.tableserver.store.StateFolder;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps an {@link Upkeep} running for each view that this node serves, and removes the state of those that it does not. */
final class Upkeeps implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Upkeeps.class);
    private static final Duration LOOK_EVERY = Duration.ofMillis(500);

    private final ViewMeans means;
    private final Runs runs = new Runs(Duration.ofDays(1));
    private final ExecutorService threads = DeepStacks.newThreads("forebay-view");

    /* Guarded by this. */
    private final Map<Served, Upkeep> running = new HashMap<>();
    private final Set<ViewAccess> tidied = new HashSet<>();

    /** The views that a statement is building, and of those the ones that only it may write. */
    private final Set<TableId> building = new HashSet<>();

    private final Set<TableId> held = new HashSet<>();
    private boolean closed;

    private record Served(ViewAccess server, TableId view) {}

    Upkeeps(ViewMeans means) {
        this.means = means;
    }

    void start() {
        threads.execute(() -> {
            do {
                try {
                    look();
                } catch (RuntimeException failure) {
                    LOG.debug("The views will be looked at again", failure);
                }
            } while (pause());
        });
    }

    /** Empty while a statement has the view to itself. */
    synchronized Optional<Upkeep> of(ViewAccess server, TableDefinition view) {
        if (closed) {
            throw new ForebayException(ErrorCode.NOT_OWNER, "The server is stopping");
        }
        Served served = new Served(server, view.id());
        Optional.ofNullable(running.get(served))
                .filter(upkeep -> upkeep.ended().isDone())
                .ifPresent(any -> running.remove(served));
        if (!held.contains(view.id()) && !running.containsKey(served)) {
            if (!building.contains(view.id())) {
                keepOnlyPresentState(server, view);
            }
            running.put(served, new Upkeep(means, server, view, runs, threads));
        }
        return Optional.ofNullable(running.get(served));
    }

    /** Runs a statement that makes a new state for a view, which its upkeep must not take for a leftover. */
    void building(ViewAccess server, TableDefinition view, Runnable build) {
        synchronized (this) {
            if (!building.add(view.id())) {
                throw new ForebayException(ErrorCode.CONFLICT, "Another statement is replacing view " + view.name());
            }
        }
        try {
            build.run();
        } finally {
            synchronized (this) {
                building.remove(view.id());
                held.remove(view.id());
                tidied.remove(server);
                notifyAll();
            }
        }
    }

    /** Within {@link #building}: stops the view's upkeep until that ends. */
    void hold(ViewAccess server, TableDefinition view) {
        Optional<Upkeep> upkeep;
        synchronized (this) {
            held.add(view.id());
            upkeep = Optional.ofNullable(running.remove(new Served(server, view.id())));
        }
        upkeep.ifPresent(Upkeep::stop);
        upkeep.ifPresent(stopped -> stopped.ended().join());
    }

    @Override
    public void close() {
        List<Upkeep> all;
        synchronized (this) {
            closed = true;
            all = List.copyOf(running.values());
            notifyAll();
        }
        all.forEach(Upkeep::stop);
        all.forEach(upkeep -> upkeep.ended().join());
        runs.close();
        threads.shutdown();
    }

    private void look() {
        List<ViewAccess> servers = means.links().servers().get();
        Set<Served> wanted = new HashSet<>();
        for (ViewAccess server : servers) {
            for (TableDefinition view : server.served()) {
                Served served = new Served(server, view.id());
                wanted.add(served);
                // One that is being created is served, but is not in the catalog.
                if (!locked(() -> running.containsKey(served)
                                && !running.get(served).ended().isDone())
                        && means.catalog()
                                .find(view.name())
                                .filter(found -> found.id().equals(view.id()))
                                .isPresent()) {
                    of(server, view);
                }
            }
        }
        synchronized (this) {
            running.forEach((served, upkeep) -> {
                if (!wanted.contains(served) && !isServed(servers, served)) {
                    upkeep.stop();
                }
            });
            running.entrySet().removeIf(entry -> entry.getValue().ended().isDone() && forget(entry.getKey()));
            tidied.retainAll(servers);
            servers.stream().filter(server -> !closed && tidied.add(server)).forEach(this::removeLeftovers);
        }
    }

    private boolean forget(Served served) {
        tidied.remove(served.server);
        return true;
    }

    private void removeLeftovers(ViewAccess server) {
        List<TableId> views = server.served().stream().map(TableDefinition::id).toList();
        server.stateFolder()
                .removeAllBut(id ->
                        views.contains(id) || building.contains(id) || running.containsKey(new Served(server, id)));
    }

    private static boolean isServed(List<ViewAccess> servers, Served served) {
        return servers.contains(served.server)
                && served.server.served().stream().anyMatch(view -> view.id().equals(served.view));
    }

    private static void keepOnlyPresentState(ViewAccess server, TableDefinition view) {
        String present = ViewBookmark.parse(server.bookmark(view).text())
                .map(ViewBookmark::state)
                .orElse("");
        StateFolder.removeAllIn(server.stateFolder().of(view.id()), name -> !name.equals(present));
    }

    private synchronized <T> T locked(Supplier<T> step) {
        return step.get();
    }

    private synchronized boolean pause() {
        int built = building.size();
        Waits.until(this, () -> closed || building.size() < built, LOOK_EVERY);
        return !closed;
    }
}
