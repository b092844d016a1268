package dev.forebay.sql.view.flow;

import dev.forebay.model.batch.ByteRun;
import dev.forebay.model.batch.Cells;

/** Keeps one aggregate for all groups. A group's own part of that is some cells, which are none at first. */
interface Aggregator {
    /** One group's part, during one change. */
    interface Part {
        void change(Cells row, boolean isAdded);

        /** Call it after {@link Aggregator#settle}. */
        void finish();

        void encode(ByteRun out);

        /** A cell for each of the aggregate's targets. */
        void addResults(ByteRun out);
    }

    Part open(byte[] groupKey, Cells stored);

    /** All rows of a change have been given to their groups' parts. */
    void settle();
}
