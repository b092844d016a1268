package dev.forebay.sql.query;

import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.TableServices;
import dev.forebay.sql.duckdb.DuckDatabase;
import dev.forebay.sql.duckdb.Resources;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.duckdb.Session;
import java.util.regex.Pattern;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs planned queries on the tables' pinned files and fresh rows. */
public final class QueryRunner {
    private static final Logger LOG = LoggerFactory.getLogger(QueryRunner.class);

    private static final Pattern UNION = Pattern.compile("\\bUNION\\b", Pattern.CASE_INSENSITIVE);

    private static final Pattern MAY_HAVE_ORDER = Pattern.compile("\\b(UNION|ORDER)\\b", Pattern.CASE_INSENSITIVE);

    private final DuckDatabase database;
    private final TableSources sources;
    private final TableServices services;
    private final BufferAllocator allocator;

    public QueryRunner(DuckDatabase database, TableSources sources, TableServices services, BufferAllocator allocator) {
        this.database = database;
        this.sources = sources;
        this.services = services;
        this.allocator = allocator;
    }

    public QueryResult open(PlannedQuery query, Output output, Run run) {
        try {
            return start(query, output, run);
        } catch (ForebayException failure) {
            if (!failure.getMessage().equals(InputView.UNPLANNED_COLUMN)) {
                throw failure;
            }
            LOG.info("A query needed more columns than its plan showed, and runs again without pruning");
            return start(query.withWholeInputs(), output, run);
        }
    }

    private QueryResult start(PlannedQuery query, Output output, Run run) {
        Resources resources = new Resources();
        try {
            Cut cut = resources.add(new Cut(sources, query.inputs()));
            Resources scans = resources.add(new Resources());
            Session session = resources.add(database.connect(run, cut.localHomes()));
            query.prelude().forEach(session::execute);
            boolean mayUniteJoins = UNION.matcher(query.sql()).find();
            for (Input input : query.inputs()) {
                InputView view = new InputView(input, session, allocator);
                if (input.relation() instanceof TableView table) {
                    view.create(table, cut.of(table), scans, run);
                } else {
                    view.create(((SystemView) input.relation()).rows(services));
                }
                mayUniteJoins |= view.unitesMerges();
            }
            String sql = output.select(query);
            Session.Cursor cursor = mayUniteJoins
                    ? session.openWhole(sql, MAY_HAVE_ORDER.matcher(query.sql()).find())
                    : session.open(sql);
            return new QueryResult(cursor, VectorSchemaRoot.create(output.schema(), allocator), cut, resources, run);
        } catch (RuntimeException | Error failure) {
            resources.close();
            throw failure;
        }
    }
}
