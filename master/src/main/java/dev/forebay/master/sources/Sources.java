package dev.forebay.master.sources;

import dev.forebay.master.transactions.TransactionChange;
import dev.forebay.model.table.Names;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The master's part of every source. It is immutable. */
public final class Sources {
    public static final int MAX_SOURCES = 200;
    public static final Sources NONE = new Sources(List.of());

    private final Map<String, Source> byFoldedName = new TreeMap<>();

    public Sources(Collection<Source> all) {
        all.forEach(source -> byFoldedName.put(Names.fold(source.name()), source));
    }

    /** Sorted by name. */
    public List<Source> all() {
        return List.copyOf(byFoldedName.values());
    }

    public Optional<Source> find(String name) {
        return Optional.ofNullable(byFoldedName.get(Names.fold(name)));
    }

    /**
     * Empty if the premises of the decision with this number do not hold.
     *
     * @param commits applies a commit, if that holds. It is asked last.
     */
    public Optional<Sources> apply(SourceChange change, long number, Predicate<TransactionChange.Commit> commits) {
        Source source = byFoldedName.get(Names.fold(change.name()));
        if (change instanceof SourceChange.CreateSource create) {
            return source != null || byFoldedName.size() >= MAX_SOURCES
                    ? Optional.empty()
                    : Optional.of(with(new Source(
                            create.name(),
                            number,
                            create.token(),
                            create.options(),
                            number,
                            false,
                            Source.Lease.NONE,
                            Source.Requests.NONE,
                            Progress.NONE)));
        }
        if (source == null) {
            return Optional.empty();
        }
        if (change instanceof SourceChange.DropSource drop) {
            return drop.id() == source.id()
                    ? Optional.of(new Sources(all().stream()
                            .filter(other -> other.id() != drop.id())
                            .toList()))
                    : Optional.empty();
        }
        return Optional.ofNullable(
                        change instanceof SourceChange.ByHolder held
                                ? after(source, held, commits)
                                : after(source, change, number))
                .map(this::with);
    }

    private static @Nullable Source after(Source source, SourceChange change, long number) {
        if (change instanceof SourceChange.AlterSource alter) {
            return alter.version() != source.version()
                    ? null
                    : new Source(
                            source.name(),
                            source.id(),
                            source.token(),
                            alter.options(),
                            number,
                            source.paused(),
                            source.lease().vacated(),
                            source.requests(),
                            source.progress());
        } else if (change instanceof SourceChange.PauseSource pause) {
            return source.paused(pause.paused());
        } else if (change instanceof SourceChange.AskSource ask) {
            Map<String, Long> resyncs = new TreeMap<>(source.requests().resyncs());
            Optional.ofNullable(ask.resync()).ifPresent(table -> resyncs.put(table, number));
            return source.with(new Source.Requests(number, resyncs));
        }
        SourceChange.ClaimSource claim = (SourceChange.ClaimSource) change;
        Source.Lease lease = source.lease();
        return source.paused() || claim.beats() != lease.beats()
                ? null
                : source.with(
                        new Source.Lease(claim.node(), number, lease.beats() + 1, lease.error(), lease.failing()));
    }

    private static @Nullable Source after(
            Source source, SourceChange.ByHolder change, Predicate<TransactionChange.Commit> commits) {
        if (source.lease().epoch() != change.epoch()) {
            return null;
        }
        if (change instanceof SourceChange.ReportSource report) {
            Source held = report.stops() ? source.paused(true) : source;
            return held.with(held.lease().after(report.failure(), held.lease().failing() || report.failure() != null));
        }
        SourceChange.AdvanceSource advance = (SourceChange.AdvanceSource) change;
        TransactionChange.Commit commit = advance.commit();
        return commit != null && !commits.test(commit)
                ? null
                : source.with(source.lease().after(null, false))
                        .with(source.progress().plus(advance.step()));
    }

    private Sources with(Source source) {
        Sources next = new Sources(byFoldedName.values());
        next.byFoldedName.put(Names.fold(source.name()), source);
        return next;
    }
}
