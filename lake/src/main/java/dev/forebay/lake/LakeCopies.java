package dev.forebay.lake;

import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Gives the files of a table's committed state to a copy, and takes those of a copy in. */
public interface LakeCopies {
    /** Changes whenever a copy of the table's Hudi files would. */
    String version(TableDefinition table);

    /** Keeps cleaning and archiving away from the table until the result is closed. */
    Held hold(TableDefinition table);

    /** Another warehouse's table as it would lie in this one. */
    TableDefinition housed(TableDefinition table);

    /** @param table as {@link #housed} gives it */
    Target target(TableDefinition table);

    /** A table whose files stay. */
    interface Held extends AutoCloseable {
        /** Chooses the latest committed state, in place of any chosen before. It touches no storage. */
        Reached chooseLatest();

        /** Of the chosen state, its history, and the edits that follow it. Timeline files come last, in their order. */
        List<CopiedFile> files(List<LakeEdit> edits);

        /** The next bytes of a file or a segment. Throws {@code CONFLICT} if it has gone or changed. */
        byte[] read(CopiedFile file, long position, int mostBytes);

        @Override
        void close();
    }

    /** How far the flushes of a state have come. */
    record Reached(Position flushed, long lastEdit) {}

    /** Where the bytes of a copy come from. */
    interface Source {
        void send(CopiedFile file, SideFiles.Sink sink) throws IOException;
    }

    /**
     * A table that takes one copy after another: {@link #stage}, {@link #publish}, {@link #finish}. Each step can be
     * repeated, and once a copy is staged the others need no source.
     */
    interface Target {
        /** Whether its folder holds nothing. */
        boolean isVacant();

        /** Whether any copy has been published. */
        boolean hasCopy();

        /** Durably fetches the files that are new. No reader sees them. */
        void stage(List<CopiedFile> files, Source source, byte[] note);

        /** The note of a copy that is staged and not finished. */
        Optional<byte[]> staged();

        /** Makes the staged copy the table's committed state. */
        void publish();

        void finish();

        /** Removes what the last copy does not have. False, with nothing done, while a read of an earlier one is open. */
        boolean tidy();

        /** No other copy will come. It waits a little for reads of earlier ones, and tidies. */
        void end();

        /** Removes every file, whole copy or not. */
        void discard();
    }
}
