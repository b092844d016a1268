package dev.forebay.presto;

import com.facebook.presto.spi.ColumnHandle;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;

/**
 * A column, by the name that it had when the query began.
 *
 * @param tableId keeps two tables' columns apart, since Presto throws when it compares constraints of different types
 */
public record ColumnRef(
        @JsonProperty("tableId") long tableId,
        @JsonProperty("name") String name) implements ColumnHandle {
    @JsonCreator
    public ColumnRef {}

    static String nameOf(ColumnHandle handle) {
        return ((ColumnRef) handle).name;
    }

    @Override
    public String toString() {
        return name;
    }
}
