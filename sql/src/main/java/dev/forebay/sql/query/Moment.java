package dev.forebay.sql.query;

import dev.forebay.model.service.Savepoint;
import dev.forebay.sql.duckdb.Literals;
import dev.forebay.tableserver.PinnedTable;
import java.time.Instant;

/** When a table is read. */
public sealed interface Moment {
    /** As a query would spell it after the table's name. */
    default String clause() {
        return "";
    }

    /** At the query's own cut. */
    record Now() implements Moment {}

    /** At a pin that someone else holds: the edit that the query feeds, or the query of another node. */
    record Pinned(PinnedTable pinned) implements Moment {}

    /** Only the foreign rows of one file group of a pin that a read plan holds. */
    record ForeignRows(PinnedTable pinned, String group) implements Moment {}

    /** Another table as it was when the edit that the query feeds began. The edit holds the pin. */
    record BesideEdit(TableSource source) implements Moment {}

    /** A past moment of an edit's table. The writes after the edit began stay anyway, so it reads none of them. */
    record BeforeEdit(Moment past, PinnedTable start) implements Moment {
        @Override
        public String clause() {
            return past.clause();
        }
    }

    record AtTime(Instant time) implements Moment {
        @Override
        public String clause() {
            return " AT (TIMESTAMP => '" + time + "')";
        }
    }

    record AtSavepoint(Savepoint savepoint) implements Moment {
        @Override
        public String clause() {
            return " AT (SAVEPOINT => " + Literals.text(savepoint.name()) + ")";
        }
    }
}
