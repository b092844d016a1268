package dev.forebay.model.table;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A table's name as it was spelled. Two names that differ only in case are equal. */
public record TableName(String database, String table) {
    public static final String DEFAULT_DATABASE = "default";

    public static TableName of(String table) {
        return new TableName(DEFAULT_DATABASE, table);
    }

    /** Reads {@code t} or {@code db.t}. A part that holds a dot or starts with a quote is written in double quotes. */
    public static TableName parse(String text) {
        List<String> parts = new ArrayList<>();
        StringBuilder part = new StringBuilder();
        boolean quoted = false;
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if (quoted && text.startsWith("\"\"", i)) {
                part.append('"');
                i++;
            } else if (next == '"' && (quoted || part.isEmpty())) {
                quoted = !quoted;
            } else if (next == '.' && !quoted) {
                parts.add(part.toString());
                part.setLength(0);
            } else {
                part.append(next);
            }
        }
        parts.add(part.toString());
        if (quoted || parts.size() > 2 || parts.contains("")) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "'%s' is not a table name: write table or database.table, with a part that holds a dot in double quotes"
                            .formatted(text));
        }
        return parts.size() == 1 ? of(parts.get(0)) : new TableName(parts.get(0), parts.get(1));
    }

    public String toSql() {
        return Names.quote(database) + "." + Names.quote(table);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TableName name
                && Names.fold(table).equals(Names.fold(name.table))
                && Names.fold(database).equals(Names.fold(name.database));
    }

    @Override
    public int hashCode() {
        return Objects.hash(Names.fold(database), Names.fold(table));
    }

    /** The shortest text that {@link #parse} reads back. */
    @Override
    public String toString() {
        return database.equalsIgnoreCase(DEFAULT_DATABASE) ? spell(table) : spell(database) + "." + spell(table);
    }

    private static String spell(String part) {
        return part.contains(".") || part.startsWith("\"") ? Names.quote(part) : part;
    }
}
