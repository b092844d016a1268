package dev.forebay.sources.postgres;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.value.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads PostgreSQL's text of an array, such as <code>{1,NULL,"a \"b\""}</code>. Its bounds are dropped. */
final class ArrayText {
    private final String text;
    private final Function<String, Object> element;
    private int at;

    ArrayText(String text, Function<String, Object> element) {
        this.text = text;
        this.element = element;
        at = text.indexOf('{');
    }

    /** Refuses an array with other dimensions, which PostgreSQL allows in any column. */
    List<@Nullable Object> parse(int dimensions) {
        List<@Nullable Object> values = new ArrayList<>();
        for (at++; text.charAt(at) != '}'; at += text.charAt(at) == ',' ? 1 : 0) {
            if ((text.charAt(at) == '{') != (dimensions > 1)) {
                throw new ForebayException(
                        ErrorCode.INVALID_ROW,
                        Values.describe(text) + " does not have the dimensions that its column declares");
            }
            values.add(dimensions > 1 ? parse(dimensions - 1) : text.charAt(at) == '"' ? quoted() : bare());
        }
        at++;
        return values;
    }

    private Object quoted() {
        StringBuilder value = new StringBuilder();
        for (at++; text.charAt(at) != '"'; at++) {
            at += text.charAt(at) == '\\' ? 1 : 0;
            value.append(text.charAt(at));
        }
        at++;
        return element.apply(value.toString());
    }

    private @Nullable Object bare() {
        int start = at;
        while (text.charAt(at) != ',' && text.charAt(at) != '}') {
            at++;
        }
        String value = text.substring(start, at);
        return value.equals("NULL") ? null : element.apply(value);
    }
}
