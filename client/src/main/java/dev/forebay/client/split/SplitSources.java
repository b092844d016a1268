package dev.forebay.client.split;

import dev.forebay.client.split.FilePieces.Kind;
import dev.forebay.client.split.FilePieces.Part;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.RowFilter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.plan.Fetch;
import dev.forebay.model.plan.FileRange;
import dev.forebay.model.plan.ShardRange;
import dev.forebay.model.plan.Sources;
import dev.forebay.model.plan.Split;
import dev.forebay.model.plan.StoredFile;
import dev.forebay.model.service.ChangesToEnd;
import dev.forebay.model.service.Subscription;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;

/** Opens the sources of one split. Filters only prune here: a source can still give rows that fail them. */
final class SplitSources {
    private final Split split;
    private final TableDefinition table;
    private final FileAccess access;
    private final OwnerReads owner;
    private final BufferAllocator allocator;

    SplitSources(Split split, FileAccess access, OwnerReads owner, BufferAllocator allocator) {
        this.split = split;
        this.access = access;
        this.owner = owner;
        this.allocator = allocator;
        table = split.request().table();
    }

    /** The split's own part of the base file, or what stands in its place; empty if there is none. */
    Optional<Supplier<Pieces>> stored(List<Column> columns, List<Filter> filters) {
        FileRange base = split.sources().base();
        Sources.Foreign foreign = split.sources().foreign();
        if (base != null) {
            return Optional.of(() -> base(base, base.firstRow(), base.firstRow() + base.rows(), columns, filters));
        }
        return foreign == null ? Optional.empty() : Optional.of(() -> foreign(foreign, columns, filters));
    }

    Pieces base(FileRange base, long fromRow, long toRow, List<Column> columns, List<Filter> filters) {
        return open(base.file(), file -> pieces(file, new Part(Kind.BASE, fromRow, toRow), columns, filters));
    }

    /** The tombstones, the logs and then the unflushed changes. Each gives the same rows, under the same indexes, whenever it is opened. */
    List<Function<List<Column>, Pieces>> newer() {
        List<Function<List<Column>, Pieces>> newer = new ArrayList<>();
        StoredFile tombstones = split.sources().tombstones();
        if (tombstones != null) {
            newer.add(columns -> open(tombstones, file -> {
                file.verifyChecksum();
                return pieces(file, Part.whole(Kind.TOMBSTONES), columns, List.of());
            }));
        }
        for (StoredFile log : split.sources().logs()) {
            newer.add(columns -> open(log, file -> pieces(file, Part.whole(Kind.LOG), columns, List.of())));
        }
        Sources.Unflushed range = split.sources().unflushed();
        if (range != null) {
            List<Filter> counted = split.request().typedFilters().subList(0, range.filters());
            newer.add(columns -> new ServedPieces(
                    owner.fetch(table, new Fetch.OfUnflushed(range, names(columns), counted)),
                    new Places(table, columns),
                    columns.size()));
        }
        return newer;
    }

    Pieces changes(ShardRange range, List<Column> columns, List<Filter> filters) {
        List<Column> read = columns.isEmpty() ? List.of(ChangeColumn.SHARD.columnOf(table)) : columns;
        Subscription changes = owner.subscribe(table, List.of(range), new Selection(names(read), filters));
        return new ServedPieces(new ChangesToEnd(changes), new Places(table, read), -1);
    }

    private Pieces foreign(Sources.Foreign foreign, List<Column> columns, List<Filter> filters) {
        StoredFile file = foreign.file();
        if (file != null) {
            Optional<Pieces> direct = open(file, opened -> {
                if (opened.parquet().decodes(opened.storedAs(columns))) {
                    return Optional.of(pieces(opened, Part.whole(Kind.BASE), columns, filters));
                }
                opened.close();
                return Optional.empty();
            });
            if (direct.isPresent()) {
                return direct.get();
            }
        }
        List<Column> read = columns.isEmpty() ? table.columns().subList(0, 1) : columns;
        Fetch fetch = new Fetch.OfForeign(
                split.lease().id(),
                foreign.group(),
                names(read),
                filters,
                split.request().ordered());
        return new ServedPieces(owner.fetch(table, fetch), new Places(table, read), -1);
    }

    private Pieces pieces(WarehouseFile file, Part part, List<Column> columns, List<Filter> filters) {
        return new FilePieces(file, part, columns, new RowFilter(table, filters), allocator);
    }

    /** @param reader takes the file over, unless it fails */
    private <T> T open(StoredFile stored, Function<WarehouseFile, T> reader) {
        WarehouseFile file = new WarehouseFile(table, stored, access, owner);
        try {
            return reader.apply(file);
        } catch (RuntimeException | Error failure) {
            file.close();
            throw failure;
        }
    }

    private static List<String> names(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }
}
