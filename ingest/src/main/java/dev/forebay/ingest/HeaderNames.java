package dev.forebay.ingest;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Finds the column that a header means by a name such as "First Name", where none has just that name. */
final class HeaderNames {
    /** Leading underscores count, since {@code _time} and {@code time} are different things. */
    private static final Pattern JOINTS = Pattern.compile("(?<=[^_])[\\h\\v_.-]++");

    private static final String SEVERAL = "";

    private final Predicate<String> isExact;
    private final Map<String, String> columns = new HashMap<>();

    HeaderNames(TableDefinition table, FieldMatcher matcher) {
        isExact = matcher::knows;
        for (Column column : table.columns()) {
            columns.merge(loose(column.name()), column.name(), (one, other) -> SEVERAL);
        }
    }

    boolean knows(String name) {
        return isExact.test(name) || !columns.getOrDefault(loose(name), SEVERAL).isEmpty();
    }

    /** Each name as the table has it, or as it is if it means no column, or one that the header names exactly. */
    List<String> resolve(List<String> header) {
        Set<String> exact = header.stream().map(Names::fold).collect(Collectors.toSet());
        return header.stream()
                .map(name -> {
                    String meant = isExact.test(name) ? SEVERAL : columns.getOrDefault(loose(name), SEVERAL);
                    return meant.isEmpty() || exact.contains(Names.fold(meant)) ? name : meant;
                })
                .toList();
    }

    private static String loose(String name) {
        return JOINTS.matcher(Names.fold(Normalizer.normalize(name.strip(), Normalizer.Form.NFC)))
                .replaceAll("");
    }
}
