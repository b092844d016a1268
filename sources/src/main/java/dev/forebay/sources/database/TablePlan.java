package dev.forebay.sources.database;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableOptions;
import dev.forebay.model.table.TableSpec;
import dev.forebay.sources.run.Mirrors;
import dev.forebay.sources.run.Select;
import dev.forebay.sources.run.SourceMeans;
import dev.forebay.sources.run.SourceOptions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** How one table's rows become its mirror's. A row of the source has a value for each of {@link #columns}. */
public final class TablePlan {
    private static final List<String> RESHAPING = List.of(
            SourceOptions.KEY, SourceOptions.SELECT, SourceOptions.EXCLUDE, TableChoice.AS_TEXT, TableChoice.RISING);

    private final TableShape shape;
    private final SourceOptions options;
    private final List<SourceColumn> columns;
    private final List<Column> inputs = new ArrayList<>();
    private final int[] key;
    private final boolean nullsBadValues;
    private final Optional<Select> select;
    private final TableDefinition mirror;

    /** For each of the mirror's columns, its place in what lands; -1 for a hidden key. */
    private final int[] places;

    /**
     * @param known the signatures of the columns so far, which keep their places
     * @param fit gives the mirror for what it should be
     */
    public TablePlan(
            TableShape shape,
            TableChoice choice,
            List<String> known,
            SourceMeans means,
            Function<TableSpec, TableDefinition> fit) {
        this.shape = shape;
        options = choice.optionsOf(shape);
        nullsBadValues = options.choice(TableChoice.BAD_VALUES, "pause", "null").equals("null");
        columns = columnsOf(shape, options, known);
        columns.forEach(column -> inputs.add(new Column(inputs.size() + 1, column.name(), "", column.type(), true)));
        List<String> keyNames =
                options.find(SourceOptions.KEY).isPresent() ? options.names(SourceOptions.KEY) : shape.key();
        key = keyNames.stream().mapToInt(this::placeOfKey).toArray();
        select = options.find(SourceOptions.SELECT).map(query -> new Select(means.queries(), query, inputs));
        List<Column> outputs = new ArrayList<>(select.map(Select::outputs).orElse(inputs));
        select.ifPresent(any -> checkKeepsKey(outputs));
        int landed = outputs.size();
        if (key.length == 0) {
            outputs.add(new Column(0, TableDefinition.ROW_KEY, "", ColumnType.Scalar.BLOB, false));
        }
        checkMirrorOptions();
        mirror = fit.apply(new Mirrors(means.catalog(), options.source())
                .specOf(
                        choice.mirrorOf(shape),
                        outputs,
                        key.length == 0 ? List.of(TableDefinition.ROW_KEY) : keyNames,
                        options));
        places = mirror.columns().stream()
                .mapToInt(column -> placeIn(outputs.subList(0, landed), column.name()))
                .toArray();
    }

    public TableShape shape() {
        return shape;
    }

    public SourceOptions options() {
        return options;
    }

    public List<SourceColumn> columns() {
        return columns;
    }

    public TableDefinition mirror() {
        return mirror;
    }

    public boolean isKeyless() {
        return key.length == 0;
    }

    /** The places of the mirror's key in a row of the source. */
    public int[] key() {
        return key.clone();
    }

    /** -1 if it is left out. */
    public int placeOf(String column) {
        return placeIn(inputs, column);
    }

    public Optional<Select> select() {
        return select;
    }

    public @Nullable Object valueOf(int place, @Nullable String text) {
        SourceColumn column = columns.get(place);
        try {
            return text == null ? null : column.valueOf(text);
        } catch (ForebayException misfit) {
            if (nullsBadValues) {
                return null;
            }
            throw new ForebayException(
                    ErrorCode.INVALID_ROW,
                    "Column '%s': %s. Correct the row and CALL resync; or set '%s' = 'null'; or name the column in '%s'"
                            .formatted(column.name(), misfit.getMessage(), TableChoice.BAD_VALUES, TableChoice.AS_TEXT),
                    misfit);
        }
    }

    /** Of a row of the source, or with a select one of its rows. */
    @Nullable
    Object[] toMirror(@Nullable Object[] landed) {
        @Nullable Object[] row = new Object[places.length];
        for (int i = 0; i < row.length; i++) {
            row[i] = places[i] < 0 ? null : landed[places[i]];
        }
        return row;
    }

    /** A row of the mirror that has only the key of this row of the source. */
    @Nullable
    Object[] keyInMirror(@Nullable Object[] source) {
        @Nullable Object[] row = new Object[places.length];
        for (Column column : mirror.primaryKey()) {
            row[mirror.indexOf(column)] = source[placeOf(column.name())];
        }
        return row;
    }

    Stamp stamp() {
        return stampOf(shape);
    }

    /** What the stamp would be, were the table now so and its mirror still the same. */
    Stamp stampOf(TableShape now) {
        List<String> known = columns.stream().map(Stamp::signatureOf).toList();
        String identity = List.of(
                        mirror.id(),
                        now.logging().identity(),
                        now.key(),
                        RESHAPING.stream().map(options::find).toList(),
                        // Its saved value says nothing of another database.
                        options.find(TableChoice.RISING)
                                .flatMap(any -> options.find("url"))
                                .map(url -> url.replaceFirst("\\?.*", "")),
                        select.map(Select::outputs).orElse(List.of()))
                .toString();
        return new Stamp(
                UUID.nameUUIDFromBytes(identity.getBytes(UTF_8)).toString(),
                columnsOf(now, options, known).stream().map(Stamp::signatureOf).toList(),
                now.logging().storage(),
                now.logging().columnEdits());
    }

    private static List<SourceColumn> columnsOf(TableShape shape, SourceOptions options, List<String> known) {
        List<String> excluded =
                options.names(SourceOptions.EXCLUDE).stream().map(Names::fold).toList();
        List<String> asText =
                options.names(TableChoice.AS_TEXT).stream().map(Names::fold).toList();
        Map<String, Integer> order = new HashMap<>();
        known.forEach(signature -> order.put(signature, order.size()));
        return shape.columns().stream()
                .filter(column -> !excluded.contains(Names.fold(column.name())))
                .map(column -> asText.contains(Names.fold(column.name())) ? column.asText() : column)
                .sorted(Comparator.comparingInt(
                        column -> order.getOrDefault(Stamp.signatureOf(column), Integer.MAX_VALUE)))
                .toList();
    }

    private int placeOfKey(String name) {
        int place = placeOf(name);
        if (place < 0) {
            throw invalid("Its key has column '%s', which is left out or does not exist".formatted(name));
        }
        if (!shape.logging().hasOldRows()
                && !shape.key().contains(columns.get(place).name())) {
            throw invalid(
                    "The log does not tell the old value of '%s', which is in its 'key'. Run there: ALTER TABLE %s REPLICA IDENTITY FULL"
                            .formatted(name, shape.from()));
        }
        return place;
    }

    /** A delete has only the source's key to go by. */
    private void checkKeepsKey(List<Column> outputs) {
        if (key.length == 0) {
            throw invalid("A table with a 'select' needs a key; set its 'key'");
        }
        for (int place : key) {
            Column column = inputs.get(place);
            int output = placeIn(outputs, column.name());
            if (output < 0 || !outputs.get(output).type().equals(column.type())) {
                throw invalid("Its 'select' must give the key column '%s' unchanged".formatted(column.name()));
            }
        }
    }

    private void checkMirrorOptions() {
        TableOptions with = new TableOptions(options.under(SourceOptions.WITH));
        if (with.ordering().isPresent() || with.wide().isPresent()) {
            throw invalid(
                    "A mirror's rows are ordered by their source, so it takes no 'ordering', stream or aggregate");
        }
    }

    private static int placeIn(List<Column> columns, String name) {
        for (int place = 0; place < columns.size(); place++) {
            if (columns.get(place).name().equalsIgnoreCase(name)) {
                return place;
            }
        }
        return -1;
    }

    private static ForebayException invalid(String reason) {
        return new ForebayException(ErrorCode.INVALID_DEFINITION, reason);
    }
}
