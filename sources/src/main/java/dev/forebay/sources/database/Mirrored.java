package dev.forebay.sources.database;

import static java.util.Objects.requireNonNull;

import dev.forebay.master.sources.SourceTable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One table of a database source, as a run has it. */
public final class Mirrored {
    private final String name;
    private SourceTable state;
    private @Nullable TablePlan plan;
    private int copies;

    Mirrored(String name, SourceTable state) {
        this.name = name;
        this.state = state;
    }

    public String name() {
        return name;
    }

    public SourceTable state() {
        return state;
    }

    public boolean is(SourceTable.Phase phase) {
        return state.phase() == phase;
    }

    /** Of one that is not paused. */
    public TablePlan plan() {
        return requireNonNull(plan);
    }

    /** Rises whenever a copy that is under way has become useless. */
    public int copies() {
        return copies;
    }

    Optional<TablePlan> planned() {
        return Optional.ofNullable(plan);
    }

    void use(@Nullable TablePlan next) {
        plan = next;
    }

    void set(SourceTable next) {
        state = next;
    }

    void outdateCopy() {
        copies++;
    }
}
