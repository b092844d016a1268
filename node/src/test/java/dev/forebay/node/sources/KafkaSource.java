package dev.forebay.node.sources;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.node.sql.SqlNode;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A source that reads the topics which begin with its name. */
record KafkaSource(SqlNode node, String name) implements AutoCloseable {
    static KafkaSource of(SqlNode node, TestKafka kafka, String name, String... options) {
        node.run(statement(kafka, name, options));
        return new KafkaSource(node, name);
    }

    static String statement(TestKafka kafka, String name, String... options) {
        return "CREATE SOURCE %s WITH ('connector' = 'kafka', 'servers' = '%s', 'topics' = '%1$s*', 'with.shards' = '1'%s)"
                .formatted(
                        name,
                        kafka.address(),
                        Arrays.stream(options).map(option -> ", " + option).collect(Collectors.joining()));
    }

    KafkaSource synced() {
        node.run("CALL sync('" + name + "')");
        return this;
    }

    /** Of the table that is named as the source. */
    List<String> rows(String columns) {
        return node.rows("SELECT %s FROM %s.%2$s ORDER BY ALL".formatted(columns, name));
    }

    List<String> columns() {
        return node.table(name + "." + name).columns().stream()
                .map(column -> column.name() + " " + column.type())
                .toList();
    }

    List<String> deadLetters() {
        return node.rows("SELECT \"offset\", reason FROM %s.dead_letters ORDER BY 1".formatted(name));
    }

    /** Waits until it has stopped, and gives why. */
    String stop(String... words) {
        return node.refusal("CALL sync('" + name + "')", ErrorCode.INVALID_ARGUMENT, words)
                .getMessage();
    }

    /** Runs the statements that the reason for its stop gives. */
    KafkaSource followAdvice(String reason) {
        List<String> statements = Pattern.compile("ALTER SOURCE \"\\w+\" (SET \\(.*?\\)|RESUME)|CALL resync\\(.*?\\)")
                .matcher(reason)
                .results()
                .map(found -> found.group())
                .toList();
        assertThat(statements).isNotEmpty();
        statements.forEach(node::run);
        return synced();
    }

    @Override
    public void close() {
        node.run("DROP SOURCE IF EXISTS " + name);
    }
}
