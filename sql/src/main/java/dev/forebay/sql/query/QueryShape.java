package dev.forebay.sql.query;

import dev.forebay.sql.duckdb.Session;

/**
 * What decides whether a query's rows are streamed, or worked out whole first: see {@link Session#openWhole}.
 *
 * @param unites whether it has a union. Any part of one may be a join, since merging a table is.
 * @param hasOrder whether its rows may have an order that the user can count on
 */
public record QueryShape(boolean unites, boolean hasOrder) {
    static final QueryShape PLAIN = new QueryShape(false, false);

    /** The parts in which a table is merged have no order. */
    QueryShape withUnitedMerges() {
        return new QueryShape(true, hasOrder);
    }

    Session.Cursor open(Session session, String sql) {
        return unites ? session.openWhole(sql, hasOrder) : session.open(sql);
    }
}
