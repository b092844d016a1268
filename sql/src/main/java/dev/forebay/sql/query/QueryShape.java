package dev.forebay.sql.query;

import dev.forebay.sql.duckdb.Session;

/**
 * What decides how a query is run: whether its rows are streamed or {@linkplain Session#openWhole worked out whole}
 * first, and whether it may {@linkplain SharedMerges share a merge}.
 *
 * @param unites whether it has a union. Any part of one may be a join, since merging a table is.
 * @param hasOrder whether its rows may have an order that the user can count on
 * @param aggregates whether it is known to sum up its rows, and so to read them all
 */
public record QueryShape(boolean unites, boolean hasOrder, boolean aggregates) {
    static final QueryShape PLAIN = new QueryShape(false, false);

    public QueryShape(boolean unites, boolean hasOrder) {
        this(unites, hasOrder, false);
    }

    /** The parts in which a table is merged have no order. */
    QueryShape withUnitedMerges() {
        return new QueryShape(true, hasOrder, aggregates);
    }

    Session.Cursor open(Session session, String sql) {
        return unites ? session.openWhole(sql, hasOrder) : session.open(sql);
    }
}
