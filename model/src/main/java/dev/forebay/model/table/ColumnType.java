package dev.forebay.model.table;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The type of a column. {@code toString} gives it as SQL. */
public sealed interface ColumnType {
    int MAX_NESTING = 16;

    default boolean isNested() {
        return !(this instanceof Scalar || this instanceof Decimal);
    }

    /** Times and timestamps hold microseconds. */
    enum Scalar implements ColumnType {
        BOOLEAN,
        TINYINT,
        SMALLINT,
        INTEGER,
        BIGINT,
        FLOAT,
        DOUBLE,
        VARCHAR,
        JSON,
        BLOB,
        UUID,
        DATE,
        TIME,
        TIMESTAMP,
        TIMESTAMPTZ
    }

    record Decimal(int precision, int scale) implements ColumnType {
        public static final int MAX_PRECISION = 38;

        public Decimal {
            if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
                throw new ForebayException(
                        ErrorCode.INVALID_DEFINITION,
                        "DECIMAL(%d,%d) needs a precision of 1 to %d and a scale of 0 to the precision"
                                .formatted(precision, scale, MAX_PRECISION));
            }
        }

        @Override
        public String toString() {
            return "DECIMAL(" + precision + "," + scale + ")";
        }
    }

    record ListOf(ColumnType element) implements ColumnType {
        @Override
        public String toString() {
            return element + "[]";
        }
    }

    record MapOf(ColumnType key, ColumnType value) implements ColumnType {
        public MapOf {
            if (key.isNested()) {
                throw new ForebayException(ErrorCode.UNSUPPORTED, "The key of a MAP cannot be a " + key);
            }
        }

        @Override
        public String toString() {
            return "MAP(" + key + ", " + value + ")";
        }
    }

    record StructOf(List<Member> members) implements ColumnType {
        public StructOf {
            members = List.copyOf(members);
            Set<String> seen = new HashSet<>();
            for (Member member : members) {
                if (!seen.add(Names.fold(Names.check("field", member.name())))) {
                    throw new ForebayException(
                            ErrorCode.INVALID_DEFINITION, "A STRUCT has two fields named '" + member.name() + "'");
                }
            }
            if (members.isEmpty()) {
                throw new ForebayException(ErrorCode.INVALID_DEFINITION, "A STRUCT needs at least one field");
            }
        }

        @Override
        public String toString() {
            return members.stream()
                    .map(member -> Names.quote(member.name()) + " " + member.type())
                    .collect(Collectors.joining(", ", "STRUCT(", ")"));
        }
    }

    /** One field of a struct. */
    record Member(String name, ColumnType type) {}
}
