package dev.forebay.master.sources;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.forebay.master.transactions.TransactionChange;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A decision about one source. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface SourceChange {
    String name();

    record CreateSource(String name, String token, Map<String, String> options) implements SourceChange {}

    /** Holds if the source still has this version. It is run anew. */
    record AlterSource(String name, long version, Map<String, String> options) implements SourceChange {}

    record PauseSource(String name, boolean paused) implements SourceChange {}

    record DropSource(String name, long id) implements SourceChange {}

    /** @param resync a table to copy again, or {@link Source.Requests#ALL} */
    record AskSource(String name, @Nullable String resync) implements SourceChange {}

    /** Holds if nobody has given a sign of life since {@code beats}. The decision's number becomes the epoch. */
    record ClaimSource(String name, long beats, String node) implements SourceChange {}

    /** Holds only while the epoch lasts. */
    sealed interface ByHolder extends SourceChange {
        long epoch();
    }

    /** A sign of life. With {@code stops}, the failure pauses the source. */
    record ReportSource(String name, long epoch, Source.@Nullable Failure failure, boolean stops) implements ByHolder {}

    /** Commits a prepared transaction, and the place in the other system that its rows stand for, as one. */
    record AdvanceSource(String name, long epoch, TransactionChange.@Nullable Commit commit, Progress step)
            implements ByHolder {}
}
