package dev.forebay.lake.outside;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The version of our columns that another writer meant by its names. */
record WrittenColumns(int version, List<Column> columns) {

    /**
     * A name can have stood for several columns in turn, so the version that Hudi had when the write began comes first.
     * A job that was older still, or that caught a newer one, is known by its names.
     */
    static WrittenColumns of(TableDefinition table, int versionAtStart, List<String> names) {

        Comparator<WrittenColumns> fit = Comparator.<WrittenColumns>comparingInt(
                        written -> written.unknown(names).size())
                .thenComparingInt(written -> Math.abs(written.version - versionAtStart));
        return IntStream.rangeClosed(1, table.schemaVersion())
                .mapToObj(version -> at(table, version))
                .min(fit)
                .orElseThrow();
    }

    static WrittenColumns at(TableDefinition table, int version) {
        return new WrittenColumns(version, table.columnsAt(version));
    }

    private static boolean isHudis(String name) {
        return name.startsWith("_hoodie_") || name.startsWith("_forebay_");
    }

    /** A column of today as it was then. */
    Optional<Column> earlier(Column column) {
        return columns.stream().filter(own -> own.id() == column.id()).findFirst();
    }

    List<String> unknown(List<String> names) {
        Set<String> known =
                columns.stream().map(column -> Names.fold(column.lakeName())).collect(Collectors.toSet());
        return names.stream()
                .filter(name -> !isHudis(name) && !known.contains(Names.fold(name)))
                .toList();
    }
}
