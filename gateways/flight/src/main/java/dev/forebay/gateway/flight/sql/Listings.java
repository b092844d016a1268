package dev.forebay.gateway.flight.sql;

import com.google.protobuf.Any;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.NamePattern;
import dev.forebay.model.table.TableName;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.flight.sql.FlightSqlProducer.Schemas;
import org.apache.arrow.flight.sql.impl.FlightSql;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;

/** Answers the commands that ask about the server and its catalog. A database is a schema there, and no catalog holds it. */
final class Listings {
    private static final String TABLE = "TABLE";

    private final Catalog catalog;
    private final BufferAllocator allocator;

    /** The columns of an answer, and how to make its rows. */
    record Listing(Schema schema, Supplier<BatchStream> rows) {}

    Listings(Catalog catalog, BufferAllocator allocator) {
        this.catalog = catalog;
        this.allocator = allocator;
    }

    Listing of(Any command) {
        return switch (Commands.nameOf(command)) {
            // ADBC shows only what lies in a listed catalog, and takes the empty name for none.
            case "CommandGetCatalogs" -> listing(Schemas.GET_CATALOGS_SCHEMA, () -> Stream.of(List.of("")));
            case "CommandGetDbSchemas" -> databases(Commands.unpack(command, FlightSql.CommandGetDbSchemas.class));
            case "CommandGetTables" -> tables(Commands.unpack(command, FlightSql.CommandGetTables.class));
            case "CommandGetTableTypes" -> listing(Schemas.GET_TABLE_TYPES_SCHEMA, () -> Stream.of(List.of(TABLE)));
            case "CommandGetPrimaryKeys" -> primaryKey(Commands.unpack(command, FlightSql.CommandGetPrimaryKeys.class));
            case "CommandGetImportedKeys", "CommandGetExportedKeys", "CommandGetCrossReference" ->
                listing(Schemas.GET_CROSS_REFERENCE_SCHEMA, Stream::empty);
            case "CommandGetXdbcTypeInfo" -> {
                FlightSql.CommandGetXdbcTypeInfo asked =
                        Commands.unpack(command, FlightSql.CommandGetXdbcTypeInfo.class);
                yield listing(
                        Schemas.GET_TYPE_INFO_SCHEMA,
                        () -> TypeInfo.rows(code -> !asked.hasDataType() || code == asked.getDataType()));
            }
            case "CommandGetSqlInfo" -> {
                List<Integer> asked = Commands.unpack(command, FlightSql.CommandGetSqlInfo.class)
                        .getInfoList();
                yield new Listing(
                        Schemas.GET_SQL_INFO_SCHEMA,
                        () -> new OneBatch(
                                Schemas.GET_SQL_INFO_SCHEMA, allocator, batch -> ServerInfo.write(asked, batch)));
            }
            default -> throw Commands.unsupported(Commands.nameOf(command));
        };
    }

    private Listing databases(FlightSql.CommandGetDbSchemas asked) {
        return listing(
                Schemas.GET_SCHEMAS_SCHEMA,
                () -> catalog.databases().stream()
                        .filter(name -> asked.getCatalog().isEmpty())
                        .filter(like(asked.hasDbSchemaFilterPattern(), asked.getDbSchemaFilterPattern()))
                        .map(name -> Arrays.asList(null, name)));
    }

    private Listing tables(FlightSql.CommandGetTables asked) {
        Predicate<String> databases = like(asked.hasDbSchemaFilterPattern(), asked.getDbSchemaFilterPattern());
        Predicate<String> names = like(asked.hasTableNameFilterPattern(), asked.getTableNameFilterPattern());
        boolean any = asked.getCatalog().isEmpty()
                && (asked.getTableTypesCount() == 0 || asked.getTableTypesList().contains(TABLE));
        return listing(
                asked.getIncludeSchema() ? Schemas.GET_TABLES_SCHEMA : Schemas.GET_TABLES_SCHEMA_NO_SCHEMA,
                () -> catalog.tables().stream()
                        .filter(table -> any
                                && databases.test(table.name().database())
                                && names.test(table.name().table()))
                        .map(table -> Arrays.asList(
                                null,
                                table.name().database(),
                                table.name().table(),
                                TABLE,
                                asked.getIncludeSchema()
                                        ? DriverSchemas.ofTable(table).serializeAsMessage()
                                        : null)));
    }

    private Listing primaryKey(FlightSql.CommandGetPrimaryKeys asked) {
        return listing(
                Schemas.GET_PRIMARY_KEYS_SCHEMA,
                () -> catalog.tables().stream()
                        .filter(table -> asked.getCatalog().isEmpty()
                                && table.name()
                                        .equals(new TableName(
                                                asked.hasDbSchema()
                                                        ? asked.getDbSchema()
                                                        : table.name().database(),
                                                asked.getTable())))
                        .flatMap(table -> table.primaryKey().stream()
                                .map(column -> Arrays.asList(
                                        null,
                                        table.name().database(),
                                        table.name().table(),
                                        column.name(),
                                        table.primaryKey().indexOf(column) + 1,
                                        null))));
    }

    private Listing listing(Schema schema, Supplier<Stream<? extends List<?>>> rows) {
        return new Listing(schema, () -> OneBatch.of(schema, rows.get().toList(), allocator));
    }

    private static Predicate<String> like(boolean given, String pattern) {
        return given ? NamePattern.like(pattern) : name -> true;
    }
}
