package dev.forebay.sources.run;

import org.apache.arrow.memory.BufferAllocator;
import dev.forebay.model.service.Catalog;
import dev.forebay.master.state.Decision;
import dev.forebay.master.state.Decisions;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.OptionalLong;
import java.nio.file.Path;
import dev.forebay.model.service.RowQueries;
import dev.forebay.master.sources.Source;
import dev.forebay.master.sources.SourceChange;
import dev.forebay.model.service.TableReads;
import dev.forebay.model.service.TableServices;
import dev.forebay.model.service.TransactionService;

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

    /** As this node knows it. Throws if it has been dropped. */
    public Source present(Source earlier) {
        return decisions
                .state()
                .sources()
                .find(earlier.name())
                .filter(source -> source.id() == earlier.id())
                .orElseThrow(() -> new ForebayException(ErrorCode.NOT_FOUND, "Source " + earlier.name() + " was dropped"));
    }
}
