package dev.forebay.sources.run;

import dev.forebay.master.sources.Source;
import dev.forebay.master.sources.SourceChange;
import dev.forebay.master.state.Decision;
import dev.forebay.master.state.Decisions;
import dev.forebay.master.state.MasterState;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.service.RowQueries;
import dev.forebay.model.service.TableReads;
import dev.forebay.model.service.TableServices;
import dev.forebay.model.service.TransactionService;
import dev.forebay.model.table.TableId;
import java.nio.file.Path;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.function.Predicate;
import org.apache.arrow.memory.BufferAllocator;

/** What sources use of the node that they run on. */
public record SourceMeans(
        Decisions decisions,
        Catalog catalog,
        TransactionService transactions,
        TableReads reads,
        TableServices services,
        RowQueries queries,
        BufferAllocator allocator,
        Path scratchFolder) {

    private static final Duration GLANCE = Duration.ofMillis(100);

    /** Empty if its premises do not hold. */
    public OptionalLong decide(SourceChange change) {
        try {
            return OptionalLong.of(decisions.decide(new Decision.OfSources(change)));
        } catch (ForebayException failure) {
            if (failure.code() != ErrorCode.CONFLICT) {
                throw failure;
            }
            return OptionalLong.empty();
        }
    }

    /** Waits until all that the source has committed is readable, which is a moment after its decision. */
    public void awaitReadable(String source, Runnable check) {
        MasterState state = decisions.state();
        long upTo = state.decided();
        Predicate<TableId> isItsOwn = id -> state.table(id)
                .flatMap(table -> table.definition().options().source())
                .filter(source::equalsIgnoreCase)
                .isPresent();
        for (long seen = upTo;
                state.transactions().unapplied().stream()
                        .anyMatch(commit -> commit.number() <= upTo
                                && commit.tables().stream().anyMatch(isItsOwn));
                seen = state.decided()) {
            check.run();
            state.awaitAfter(seen, GLANCE);
        }
    }

    /** As this node knows it. Throws if it has been dropped. */
    public Source present(Source earlier) {
        return decisions
                .state()
                .sources()
                .find(earlier.name())
                .filter(source -> source.id() == earlier.id())
                .orElseThrow(
                        () -> new ForebayException(ErrorCode.NOT_FOUND, "Source " + earlier.name() + " was dropped"));
    }
}
