package dev.forebay.ingest;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.forebay.model.table.ChangeColumn;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableSpec;
import dev.forebay.model.value.Values;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Works out the columns of a new table from every row of a text file, so that a late, wider value counts too. */
final class Inference {
    static final String OP = "_op";
    private static final Set<String> CHANGE_COLUMNS = Set.of("_shard", "_offset", OP, "_commit", "_time");
    static final Set<String> OPERATIONS = Set.of(
            ChangeColumn.INSERT,
            ChangeColumn.UPSERT,
            ChangeColumn.DELETE,
            ChangeColumn.UPDATE_BEFORE,
            ChangeColumn.UPDATE_AFTER);

    private Inference() {}

    /** @param plain the file, if its bytes can be read at any place */
    static Map<String, ColumnType> ofCsv(CsvFile file, CsvRecords records, Optional<Path> plain) throws IOException {
        List<String> header = records.header();
        checkHeader(records, file.options());
        Optional<CsvGuesses> inParts =
                plain.isEmpty() ? Optional.empty() : new CsvParts(file, records, plain.get()).guess();
        CsvGuesses guesses = inParts.orElseGet(() -> new CsvGuesses(records, file.options()));
        Map<String, ColumnType> types = new LinkedHashMap<>();
        for (int cell = 0; cell < header.size(); cell++) {
            types.put(header.get(cell), guesses.of(cell).type());
            guesses.of(cell).whyText().ifPresent(file::note);
        }
        types.remove("");
        return guesses.hasOnlyOperations() ? withoutChangeColumns(types) : types;
    }

    static Map<String, ColumnType> ofJson(JsonObjects objects) {
        Map<String, String> spellings = new LinkedHashMap<>();
        Map<String, JsonGuess> guesses = new HashMap<>();
        boolean onlyOperations = true;
        JsonParser parser = objects.parser();
        try {
            while (objects.next()) {
                for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                    boolean isNull = parser.nextToken() == JsonToken.VALUE_NULL;
                    if (name.equals(PositionLine.USUAL_FIELD)
                            && parser.getText().matches("p\\d+:[\\d,]+")) {
                        continue;
                    }
                    onlyOperations &= !name.equals(OP) || isNull || OPERATIONS.contains(parser.getText());
                    String folded = Names.fold(name);
                    if (spellings.putIfAbsent(folded, name) == null && spellings.size() > TableSpec.MAX_COLUMNS) {
                        throw objects.refusal("a table can have at most %d columns".formatted(TableSpec.MAX_COLUMNS));
                    }
                    guesses.computeIfAbsent(folded, key -> new JsonGuess(0)).add(parser);
                }
            }
        } catch (IOException failure) {
            throw objects.malformed(failure);
        }
        Map<String, ColumnType> types = new LinkedHashMap<>();
        spellings.forEach((folded, name) ->
                types.put(name, requireNonNull(guesses.get(folded)).type()));
        return onlyOperations ? withoutChangeColumns(types) : types;
    }

    /** A file of changes makes a table of the rows that they change. */
    static Map<String, ColumnType> withoutChangeColumns(Map<String, ColumnType> types) {
        if (types.get(OP) == ColumnType.Scalar.VARCHAR) {
            types.keySet().removeAll(types.keySet().containsAll(CHANGE_COLUMNS) ? CHANGE_COLUMNS : Set.of(OP));
        }
        return types;
    }

    static List<TableSpec.ColumnSpec> columns(String fileName, Map<String, ColumnType> types) {
        if (types.isEmpty()) {
            throw Refusals.invalidFile(fileName, "it names no columns, so no table can be made from it");
        }
        return types.entrySet().stream()
                .map(entry -> new TableSpec.ColumnSpec(entry.getKey(), entry.getValue(), true))
                .toList();
    }

    private static void checkHeader(CsvRecords records, ReadOptions options) {
        Set<String> seen = new HashSet<>();
        for (String name : records.header()) {
            if (!name.isEmpty() && !seen.add(Names.fold(name))) {
                throw records.refusal("the header names %s twice; rename one".formatted(Values.describe(name)));
            }
            // A file with no header would lose its first row to one. Years are common as names.
            ScalarGuess asValue = new ScalarGuess();
            asValue.addLiteral(name);
            if (!asValue.isText() && options.headerLine.isEmpty() && !name.matches("(19|20)\\d\\d")) {
                throw records.refusal(Values.describe(name)
                        + " looks like a value, not a column's name; add a header, or say where it is with "
                        + options.advice(ReadOptions.HEADER_LINE, "N"));
            }
        }
        for (String name : options.textColumns) {
            if (!seen.contains(Names.fold(name))) {
                throw records.refusal(
                        "the header does not have the column of " + options.advice(ReadOptions.TEXT, name));
            }
        }
    }
}
