package dev.forebay.gateway.flight.sql;

import dev.forebay.ingest.ForeignRows;
import dev.forebay.ingest.NewColumns;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.service.Signature;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.arrow.flight.sql.impl.FlightSql;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementIngest.TableDefinitionOptions;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Finds the table and the columns that a {@link Load} fills. */
final class LoadTargets {
    private LoadTargets() {}

    /** The parameters fill the INSERT's columns in order, whatever their own names. */
    static Load.Target of(Signature.PlainInsert insert, Schema parameters) {
        List<Field> fields = parameters.getFields();
        return new Load.Target(
                insert.table(),
                new Schema(IntStream.range(0, fields.size())
                        .mapToObj(i -> new Field(
                                insert.columns().get(i).name(),
                                fields.get(i).getFieldType(),
                                fields.get(i).getChildren()))
                        .toList()));
    }

    /** A table that is made here is an append table, and stays if the load then fails. */
    static Load.Target of(
            FlightSql.CommandStatementIngest ingest, Catalog catalog, Schema schema, DictionaryProvider dictionaries) {
        checkSupported(ingest);
        TableDefinitionOptions options = ingest.getTableDefinitionOptions();
        TableName name = ingest.getSchema().isEmpty()
                ? TableName.of(ingest.getTable())
                : new TableName(ingest.getSchema(), ingest.getTable());
        boolean appends = options.getIfExists() != TableDefinitionOptions.TableExistsOption.TABLE_EXISTS_OPTION_FAIL;
        boolean creates =
                options.getIfNotExist() == TableDefinitionOptions.TableNotExistOption.TABLE_NOT_EXIST_OPTION_CREATE;
        if (creates && catalog.find(name).isEmpty()) {
            List<TableSpec.ColumnSpec> columns = schema.getFields().stream()
                    .map(field -> new TableSpec.ColumnSpec(
                            Objects.requireNonNullElse(field.getName(), ""),
                            ForeignRows.typeOf(field, dictionaries),
                            field.isNullable()))
                    .toList();
            return new Load.Target(
                    catalog.createTable(new TableSpec(name, columns, List.of(), List.of(), Map.of()), appends), schema);
        }
        TableDefinition table = catalog.table(name);
        if (!appends) {
            throw new ForebayException(ErrorCode.ALREADY_EXISTS, "Table " + table.name() + " exists already");
        }
        if (table.options().addsUnknownFields()) {
            TableDefinition grown = NewColumns.add(catalog, table, NewColumns.ofArrow(table, schema, dictionaries));
            return new Load.Target(NewColumns.toRead(table, grown), schema);
        }
        return new Load.Target(table, schema);
    }

    private static void checkSupported(FlightSql.CommandStatementIngest ingest) {
        Commands.refuseTransaction(ingest.hasTransactionId());
        if (ingest.getTemporary()) {
            throw Commands.unsupported("A temporary table");
        }
        if (!ingest.getCatalog().isEmpty()) {
            throw Commands.unsupported("The catalog '" + ingest.getCatalog() + "'");
        }
        if (ingest.getOptionsCount() > 0) {
            throw Commands.unsupported("The option " + ingest.getOptionsMap().keySet());
        }
        if (ingest.getTableDefinitionOptions().getIfExists()
                == TableDefinitionOptions.TableExistsOption.TABLE_EXISTS_OPTION_REPLACE) {
            throw Commands.unsupported("Replacing a table");
        }
    }
}
