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

    /** As the edit that the query feeds found it. */
    record StartOfEdit(PinnedTable pinned) implements Moment {}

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
