package dev.forebay.sources.kafka.land;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.RowQueries;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableOptions;
import dev.forebay.model.value.Values;
import dev.forebay.sources.kafka.format.AvroFormat;
import dev.forebay.sources.kafka.format.DebeziumJsonFormat;
import dev.forebay.sources.kafka.format.JsonFormat;
import dev.forebay.sources.kafka.format.RecordFormat;
import dev.forebay.sources.kafka.format.SchemaRegistry;
import dev.forebay.sources.run.Select;
import dev.forebay.sources.run.SourceMeans;
import dev.forebay.sources.run.SourceOptions;
import dev.forebay.sources.run.SourceStopped;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** How one topic's records become rows. Making it checks the options. */
public final class TopicOptions {
    public static final String FORMAT = "format";
    public static final String ON_ERROR = "on-error";
    public static final String METADATA = "metadata";
    public static final String COLUMNS = "columns";

    private final String topic;
    private final SourceOptions given;
    private final String format;
    private final boolean stops;
    private final Set<Metadata> metadata;

    /** @param ofSource all of the source's */
    public TopicOptions(String topic, SourceOptions ofSource) {
        this.topic = topic;
        given = ofSource.of(List.of(topic));
        format = given.choice(FORMAT, "json", "debezium-json", "debezium", "avro");
        stops = given.choice(ON_ERROR, "stop", "dead-letter").equals("stop");
        metadata = Metadata.chosenBy(given);
        checkTakesTransactions(new TableOptions(given.under(SourceOptions.WITH)));
        given.find(SourceOptions.NAME).ifPresent(name -> Names.check("table", name));
    }

    public String topic() {
        return topic;
    }

    public SourceOptions given() {
        return given;
    }

    /** Dots and dashes would need quotes in every query. */
    public TableName table() {
        return new TableName(given.into(), given.find(SourceOptions.NAME).orElse(topic.replaceAll("[.-]", "_")));
    }

    public boolean isAvro() {
        return format.equals("avro");
    }

    public boolean stops() {
        return stops;
    }

    /** Refuses what can be seen to be wrong before any record has come. */
    public void check(SourceMeans means) {
        List<Column> declared = declared(means.queries());
        given.find(SourceOptions.SELECT).ifPresent(query -> {
            try {
                Select unused =
                        new Select(means.queries(), query, declared.isEmpty() ? List.of(Selecting.PLACE) : declared);
            } catch (ForebayException failure) {
                // Any other fault may be for want of the records' fields.
                if (Set.of(ErrorCode.SYNTAX_ERROR, ErrorCode.INVALID_DEFINITION).contains(failure.code())) {
                    throw given.invalid(failure.getMessage());
                }
            }
        });
    }

    RecordFormat format(Supplier<SchemaRegistry> registry) {
        return isAvro() ? new AvroFormat(registry.get()) : isPlainJson() ? new JsonFormat() : new DebeziumJsonFormat();
    }

    boolean isPlainJson() {
        return format.equals("json");
    }

    boolean hasSelect() {
        return given.find(SourceOptions.SELECT).isPresent();
    }

    /** Those that are asked for, and with no select those that the table has a column for. */
    Set<Metadata> metadata(Optional<TableDefinition> table) {
        Set<Metadata> all = EnumSet.noneOf(Metadata.class);
        for (Metadata part : Metadata.values()) {
            if (metadata.contains(part)
                    || (!hasSelect()
                            && table.flatMap(found -> found.findColumn(part.column()))
                                    .isPresent())) {
                all.add(part);
            }
        }
        return all;
    }

    /** The fields whose types are given, not detected. The SQL engine reads them, as the members of a struct. */
    List<Column> declared(RowQueries queries) {
        List<Column> columns = new ArrayList<>();
        given.find(COLUMNS).ifPresent(list -> {
            ColumnType type;
            try {
                String query = "SELECT CAST(NULL AS STRUCT(%s\n)) AS declared FROM incoming".formatted(list);
                type = new Select(queries, query, List.of(Selecting.PLACE))
                        .outputs()
                        .get(0)
                        .type();
            } catch (ForebayException failure) {
                if (!Verdicts.isLasting(failure)) {
                    throw failure;
                }
                type = ColumnType.Scalar.VARCHAR;
            }
            if (!(type instanceof ColumnType.StructOf struct)) {
                throw given.invalid(
                        "option '%s' must list names and types, such as 'price DECIMAL(12,2), note VARCHAR', not %s"
                                .formatted(COLUMNS, Values.describe(list)));
            }
            struct.members()
                    .forEach(member ->
                            columns.add(new Column(columns.size() + 1, member.name(), "", member.type(), true)));
        });
        metadata.forEach(part -> columns.add(new Column(columns.size() + 1, part.column(), "", part.type(), true)));
        return columns;
    }

    public void checkTakesTransactions(TableOptions table) {
        if (table.dedup().isPresent()) {
            throw given.invalid(
                    "a source's table cannot have a 'dedup.key'; give it a key, and repeats replace each other");
        }
    }

    /** A fault of the set-up, not of one record. */
    SourceStopped stopped(String reason) {
        return new SourceStopped("Topic %s: %s. Once that is mended: ALTER SOURCE %s RESUME"
                .formatted(topic, reason, Names.quote(given.source())));
    }
}
