package dev.forebay.sql.syntax;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** What CALL can run. Each takes a table or a source first. */
public enum Procedure {
    FLUSH(0),
    COMPACT(0),
    CLUSTER(0),
    INDEX(0),
    CLEAN(0),
    PURGE(0),
    SYNC(0),
    HEARTBEAT(1, Parameter.TIMESTAMP, Parameter.SHARD),
    AWAIT_COMPLETE(1, Parameter.TIMESTAMP, Parameter.TIMEOUT),
    RESCALE(1, Parameter.BUCKETS, Parameter.PARTITION),
    SAVEPOINT(1, Parameter.NAME),
    DROP_SAVEPOINT(1, Parameter.NAME),
    RESTORE(0, Parameter.TIMESTAMP, Parameter.SAVEPOINT),
    ADOPT(1, Parameter.URI),
    UPGRADE(0),
    DETACH(0),
    VERIFY(Parameter.SOURCE, 0, Parameter.TABLE),
    RESYNC(Parameter.SOURCE, 0, Parameter.TABLE);

    /** What a procedure can be given, by place or by this name. */
    public enum Parameter {
        TABLE("a table's name as a string", "'orders'"),
        SOURCE("a source's name as a string", "'shop'"),
        BUCKETS("the number of buckets as a whole number", "16"),
        PARTITION("a partition's path as a string", "partition => 'day=2024-05-01'"),
        NAME("the savepoint's name as a string", "'nightly'"),
        TIMESTAMP("a time", "TIMESTAMP '2024-05-01 12:00:00'"),
        SAVEPOINT("a savepoint's name as a string", "savepoint => 'nightly'"),
        SHARD("a shard's number", "shard => 0"),
        TIMEOUT("the longest wait as a string", "timeout => '10m'"),
        URI("the table's location as a string", "'/data/orders'");

        final String meaning;
        final String example;

        Parameter(String meaning, String example) {
            this.meaning = meaning;
            this.example = example;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final int required;

    @SuppressWarnings("ImmutableEnumChecker") // The list cannot be changed.
    private final List<Parameter> parameters;

    /** Of the parameters after the table, the first {@code required} must be given. */
    Procedure(int required, Parameter... more) {
        this(Parameter.TABLE, required, more);
    }

    Procedure(Parameter first, int required, Parameter... more) {
        this.required = required + 1;
        this.parameters = Stream.concat(Stream.of(first), Arrays.stream(more)).toList();
    }

    List<Parameter> parameters() {
        return parameters;
    }

    List<Parameter> required() {
        return parameters.subList(0, required);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
