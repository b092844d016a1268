package dev.forebay.lake.copy;

import dev.forebay.lake.LakeCopies;
import dev.forebay.lake.storage.TableFolder;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableHome;
import java.nio.file.Path;
import java.util.function.Function;

/** Copies of the tables of one warehouse, out of it and into it. */
public final class WarehouseCopies implements LakeCopies {
    private final Path warehouse;
    private final Function<TableDefinition, CopyPlace> places;

    public WarehouseCopies(Path warehouse, Function<TableDefinition, CopyPlace> places) {
        this.warehouse = warehouse;
        this.places = places;
    }

    @Override
    public String version(TableDefinition table) {
        CopyPlace place = places.apply(table);
        return place.context()
                .gate()
                .call(
                        "read",
                        () -> place.commits().state().latest().asOf()
                                + place.savepoints().list());
    }

    @Override
    public Held hold(TableDefinition table) {
        return new HeldFiles(places.apply(table));
    }

    /** An upgraded table keeps a home, which is what says that it began with rows. */
    @Override
    public TableDefinition housed(TableDefinition table) {
        return table.home() == null
                ? table
                : table.withHome(new TableHome(
                        TableFolder.of(warehouse, table.name()).root().toString(), false));
    }

    @Override
    public Target target(TableDefinition table) {
        return new ReceivedFiles(warehouse, places.apply(table));
    }
}
