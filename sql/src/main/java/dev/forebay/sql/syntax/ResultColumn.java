package dev.forebay.sql.syntax;

import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.service.Statements;
import dev.forebay.model.table.ColumnType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * One column of a result.
 *
 * @param type the type in which its values are given
 * @param sqlType its type in the query, which differs where a table could not have it
 */
public record ResultColumn(String name, ColumnType type, String sqlType) {
    public ResultColumn(String name, ColumnType type) {
        this(name, type, type.toString());
    }

    public static Schema schemaOf(List<ResultColumn> columns) {
        return new Schema(columns.stream().map(ResultColumn::field).toList());
    }

    private Field field() {
        Field plain = ArrowSchemas.field(name, type);
        Map<String, String> metadata = new HashMap<>(plain.getMetadata());
        metadata.put(Statements.SQL_TYPE_KEY, sqlType);
        return new Field(name, new FieldType(true, plain.getType(), null, metadata), plain.getChildren());
    }
}
