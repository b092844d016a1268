package dev.forebay.presto;

import com.facebook.presto.spi.ConnectorTableHandle;
import com.facebook.presto.spi.SchemaTableName;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableName;
import dev.forebay.model.value.Micros;
import java.util.Optional;
import java.util.OptionalLong;

/** A table's snapshot view, now or in the past, or its incremental view. */
public record TableRef(
        @JsonProperty("database") String database,
        @JsonProperty("table") String table,
        @JsonProperty("changes") boolean changes,
        @JsonProperty("asOfMicros") OptionalLong asOfMicros,
        @JsonProperty("savepoint") Optional<String> savepoint)
        implements ConnectorTableHandle {
    static final String CHANGES_SUFFIX = "$changes";

    @JsonCreator
    public TableRef {}

    static TableRef of(TableName name, boolean changes) {
        return new TableRef(name.database(), name.table(), changes, OptionalLong.empty(), Optional.empty());
    }

    TableRef asOf(long micros) {
        return new TableRef(database, table, changes, OptionalLong.of(micros), Optional.empty());
    }

    TableRef atSavepoint(String name) {
        return new TableRef(database, table, changes, OptionalLong.empty(), Optional.of(name));
    }

    TableName name() {
        return new TableName(database, table);
    }

    SchemaTableName prestoName() {
        return new SchemaTableName(Names.fold(database), Names.fold(table) + (changes ? CHANGES_SUFFIX : ""));
    }

    /** Empty for a view of the present. */
    Optional<ReadRequest.View> past() {
        return asOfMicros.isPresent()
                ? Optional.of(new ReadRequest.AtTime(Micros.toInstant(asOfMicros.getAsLong())))
                : savepoint.map(ReadRequest.AtSavepoint::new);
    }

    @Override
    public String toString() {
        return prestoName() + past().map(view -> " " + view).orElse("");
    }
}
