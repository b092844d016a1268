package dev.forebay.gateway.flight;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Type;

/** Refuses a foreign schema, before it is decoded, that is too large or has a layout that {@link LayoutCheck} lacks. */
final class SchemaCheck {
    private static final int MAX_FIELDS = 50_000;

    /** A map takes two levels of Arrow fields. */
    private static final int MAX_DEPTH = 2 * ColumnType.MAX_NESTING + 1;

    private int fields;

    private SchemaCheck() {}

    static void check(Message message) {
        Schema schema = (Schema) message.header(new Schema());
        if (schema.endianness() != Endianness.Little) {
            throw new ForebayException(ErrorCode.UNSUPPORTED, "Big-endian Arrow data is not supported");
        }
        SchemaCheck check = new SchemaCheck();
        for (int i = 0; i < schema.fieldsLength(); i++) {
            check.field(schema.fields(i), schema.fields(i).name(), 1);
        }
    }

    private void field(Field field, String column, int depth) {
        if (++fields > MAX_FIELDS || depth > MAX_DEPTH) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED,
                    "An Arrow schema may have %d fields, nested %d deep".formatted(MAX_FIELDS, MAX_DEPTH));
        }
        switch (field.typeType()) {
            case Type.Union, Type.ListView, Type.LargeListView, Type.RunEndEncoded ->
                throw new ForebayException(
                        ErrorCode.UNSUPPORTED,
                        "Column '%s' has the Arrow type %s, which is not supported"
                                .formatted(column, Type.name(field.typeType())));
            default -> {
                for (int i = 0; i < field.childrenLength(); i++) {
                    field(field.children(i), column, depth + 1);
                }
            }
        }
    }
}
