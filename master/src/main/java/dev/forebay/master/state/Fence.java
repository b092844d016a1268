package dev.forebay.master.state;

import dev.forebay.model.table.TableName;
import java.util.List;
import java.util.stream.Stream;

/**
 * The tables that take no writes here, since a standby has taken them over.
 *
 * @param tables empty for all, new ones too
 */
public record Fence(List<TableName> tables) {
    public Fence {
        tables = List.copyOf(tables);
    }

    public boolean includes(TableName table) {
        return tables.isEmpty() || tables.contains(table);
    }

    Fence and(Fence other) {
        return new Fence(
                tables.isEmpty() || other.tables.isEmpty()
                        ? List.of()
                        : Stream.concat(tables.stream(), other.tables.stream())
                                .distinct()
                                .toList());
    }
}
