package dev.forebay.lake.adopt;

import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.merge.ChangeStream;
import dev.forebay.lake.merge.Changes;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;

/** The rows of one query over some slices, which it keeps readable until it is closed. */
final class SliceStream implements BatchStream {
    private final SliceReader reader;
    private final ChangeStream rows;

    /** Gives a query whose columns have their names and their SQL types. */
    interface Source {
        String rows(SliceReader reader, DuckDbSession session) throws IOException, SQLException;
    }

    SliceStream(
            Adoption adoption,
            TableDefinition table,
            AdoptedState state,
            List<Column> columns,
            BufferAllocator allocator,
            Source source) {
        reader = new SliceReader(adoption, state.schema(), state.shapes());
        rows = adoption.newStream(table, columns, allocator);
        try {
            adoption.call("read", () -> {
                rows.start((files, session) -> Optional.of(changes(source.rows(reader, session), columns, false)));
                return rows;
            });
        } catch (RuntimeException failure) {
            close();
            throw failure;
        }
    }

    static SliceStream of(
            Adoption adoption, TableDefinition table, AdoptedState state, Slice slice, List<Column> columns) {
        return new SliceStream(
                adoption,
                table,
                state,
                columns,
                adoption.resources().allocator(),
                (reader, session) -> reader.rows(List.of(slice), columns));
    }

    /** @param present the columns that {@code query} has; any other is NULL */
    static Changes changes(String query, List<Column> present, boolean deleted) {
        Function<Column, String> value = column -> present.contains(column)
                ? TypeForm.SQL.convert("found." + SliceReader.name(column), column.type(), TypeForm.STORED)
                : Changes.nullOf(column);
        return Changes.from("(" + query + ") AS found", value, Boolean.toString(deleted), "0");
    }

    @Override
    public VectorSchemaRoot batch() {
        return rows.batch();
    }

    @Override
    public boolean next() {
        return rows.next();
    }

    @Override
    public void close() {
        try (reader) {
            rows.close();
        }
    }
}
