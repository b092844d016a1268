package dev.forebay.gateway.flight.sql;

import com.google.protobuf.ProtocolMessageEnum;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.service.TableWrites;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableSpec;
import dev.forebay.model.value.VectorValues;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.ResourceBundle;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlInfo;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlNullOrdering;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlOuterJoinsSupportLevel;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlSupportedCaseSensitivity;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlSupportedGroupBy;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlSupportedResultSetType;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlSupportedSubqueries;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlSupportedTransaction;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlSupportedUnions;
import org.apache.arrow.flight.sql.impl.FlightSql.SqlTransactionIsolationLevel;
import org.apache.arrow.flight.sql.impl.FlightSql.SupportedSqlGrammar;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.UInt4Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.DenseUnionVector;

/** What the server and its SQL can do. The JDBC driver fails on any fact that it asks for and does not find. */
final class ServerInfo {
    /** For a limit that there is none of. */
    private static final long NONE = 0;

    private static final Map<SqlInfo, Object> FACTS = facts();

    private ServerInfo() {}

    /** Writes those of the asked facts that are known, or all if none is asked for. */
    static void write(List<Integer> asked, VectorSchemaRoot batch) {
        DenseUnionVector values = (DenseUnionVector) batch.getVector("value");
        int row = 0;
        for (Map.Entry<SqlInfo, Object> fact : FACTS.entrySet()) {
            if (asked.isEmpty() || asked.contains(fact.getKey().getNumber())) {
                ((UInt4Vector) batch.getVector("info_name"))
                        .setSafe(row, fact.getKey().getNumber());
                byte member = memberFor(fact.getValue());
                FieldVector vector = (FieldVector) values.getVectorByType(member);
                int place = vector.getValueCount();
                VectorValues.write(
                        vector, ArrowSchemas.typeOf(vector.getField()).orElseThrow(), place, fact.getValue());
                vector.setValueCount(place + 1);
                values.setTypeId(row, member);
                values.setOffset(row++, place);
            }
        }
        batch.setRowCount(row);
    }

    private static byte memberFor(Object value) {
        List<Class<?>> members = List.of(String.class, Boolean.class, Long.class, Integer.class, List.class, Map.class);
        return (byte) IntStream.range(0, members.size())
                .filter(i -> members.get(i).isInstance(value))
                .findFirst()
                .orElseThrow();
    }

    private static Map<SqlInfo, Object> facts() {
        Map<SqlInfo, Object> facts = new TreeMap<>();
        addServer(facts);
        addDialect(facts);
        addLimits(facts);
        return facts;
    }

    private static void addServer(Map<SqlInfo, Object> facts) {
        ResourceBundle versions = ResourceBundle.getBundle("dev.forebay.gateway.flight.sql.versions");
        facts.put(SqlInfo.FLIGHT_SQL_SERVER_NAME, "Forebay");
        facts.put(SqlInfo.FLIGHT_SQL_SERVER_VERSION, versions.getString("forebay"));
        facts.put(SqlInfo.FLIGHT_SQL_SERVER_ARROW_VERSION, versions.getString("arrow"));
        facts.put(SqlInfo.FLIGHT_SQL_SERVER_TRANSACTION, SqlSupportedTransaction.SQL_SUPPORTED_TRANSACTION_NONE_VALUE);
        facts.put(SqlInfo.SQL_DEFAULT_TRANSACTION_ISOLATION, (long)
                SqlTransactionIsolationLevel.SQL_TRANSACTION_NONE_VALUE);
        facts.put(
                SqlInfo.SQL_SUPPORTED_TRANSACTIONS_ISOLATION_LEVELS,
                mask(SqlTransactionIsolationLevel.SQL_TRANSACTION_NONE));
        facts.put(
                SqlInfo.SQL_SUPPORTED_RESULT_SET_TYPES,
                mask(SqlSupportedResultSetType.SQL_RESULT_SET_TYPE_FORWARD_ONLY));
        put(
                facts,
                true,
                SqlInfo.FLIGHT_SQL_SERVER_SQL,
                SqlInfo.FLIGHT_SQL_SERVER_BULK_INGESTION,
                SqlInfo.SQL_DDL_SCHEMA,
                SqlInfo.SQL_DDL_TABLE,
                SqlInfo.SQL_ALL_TABLES_ARE_SELECTABLE,
                SqlInfo.SQL_BATCH_UPDATES_SUPPORTED);
        put(
                facts,
                false,
                SqlInfo.FLIGHT_SQL_SERVER_READ_ONLY,
                SqlInfo.FLIGHT_SQL_SERVER_SUBSTRAIT,
                SqlInfo.FLIGHT_SQL_SERVER_CANCEL,
                SqlInfo.FLIGHT_SQL_SERVER_INGEST_TRANSACTIONS_SUPPORTED,
                SqlInfo.SQL_DDL_CATALOG,
                SqlInfo.SQL_CATALOG_AT_START,
                SqlInfo.SQL_TRANSACTIONS_SUPPORTED,
                SqlInfo.SQL_DATA_DEFINITION_CAUSES_TRANSACTION_COMMIT,
                SqlInfo.SQL_DATA_DEFINITIONS_IN_TRANSACTIONS_IGNORED,
                SqlInfo.SQL_SAVEPOINTS_SUPPORTED,
                SqlInfo.SQL_NAMED_PARAMETERS_SUPPORTED,
                SqlInfo.SQL_LOCATORS_UPDATE_COPY,
                SqlInfo.SQL_STORED_PROCEDURES_SUPPORTED,
                SqlInfo.SQL_STORED_FUNCTIONS_USING_CALL_SYNTAX_SUPPORTED,
                SqlInfo.SQL_SELECT_FOR_UPDATE_SUPPORTED);
    }

    private static void addDialect(Map<SqlInfo, Object> facts) {
        facts.put(SqlInfo.SQL_IDENTIFIER_QUOTE_CHAR, "\"");
        facts.put(SqlInfo.SQL_SEARCH_STRING_ESCAPE, "\\");
        facts.put(SqlInfo.SQL_EXTRA_NAME_CHARACTERS, "$");
        facts.put(SqlInfo.SQL_SCHEMA_TERM, "database");
        facts.put(SqlInfo.SQL_PROCEDURE_TERM, "procedure");
        facts.put(SqlInfo.SQL_CATALOG_TERM, "catalog");
        put(
                facts,
                SqlSupportedCaseSensitivity.SQL_CASE_SENSITIVITY_CASE_INSENSITIVE_VALUE,
                SqlInfo.SQL_IDENTIFIER_CASE,
                SqlInfo.SQL_QUOTED_IDENTIFIER_CASE);
        facts.put(SqlInfo.SQL_NULL_ORDERING, SqlNullOrdering.SQL_NULLS_SORTED_AT_END_VALUE);
        facts.put(
                SqlInfo.SQL_KEYWORDS,
                words(
                        "ANTI ASOF DESCRIBE ILIKE LIMIT OFFSET PIVOT POSITIONAL QUALIFY RETURNING SEMI SHOW SUMMARIZE UNPIVOT"));
        facts.put(
                SqlInfo.SQL_NUMERIC_FUNCTIONS,
                words(
                        "ABS ACOS ASIN ATAN ATAN2 CEILING COS COT DEGREES EXP FLOOR LOG10 MOD PI POWER RADIANS ROUND SIGN SIN SQRT TAN"));
        facts.put(
                SqlInfo.SQL_STRING_FUNCTIONS,
                words("ASCII CONCAT LCASE LEFT LENGTH LTRIM REPEAT REPLACE RIGHT RTRIM SUBSTRING UCASE"));
        facts.put(SqlInfo.SQL_SYSTEM_FUNCTIONS, words("IFNULL"));
        facts.put(
                SqlInfo.SQL_DATETIME_FUNCTIONS,
                words("DAYNAME DAYOFMONTH DAYOFYEAR HOUR MINUTE MONTH MONTHNAME NOW QUARTER SECOND WEEK YEAR"));
        facts.put(SqlInfo.SQL_SUPPORTS_CONVERT, Map.of());
        facts.put(SqlInfo.SQL_SUPPORTED_GRAMMAR, mask(SupportedSqlGrammar.SQL_MINIMUM_GRAMMAR));
        facts.put(
                SqlInfo.SQL_SUPPORTED_GROUP_BY,
                mask(SqlSupportedGroupBy.SQL_GROUP_BY_UNRELATED, SqlSupportedGroupBy.SQL_GROUP_BY_BEYOND_SELECT));
        facts.put(SqlInfo.SQL_SUPPORTED_UNIONS, mask(SqlSupportedUnions.SQL_UNION, SqlSupportedUnions.SQL_UNION_ALL));
        facts.put(
                SqlInfo.SQL_OUTER_JOINS_SUPPORT_LEVEL,
                mask(
                        SqlOuterJoinsSupportLevel.SQL_LIMITED_OUTER_JOINS,
                        SqlOuterJoinsSupportLevel.SQL_FULL_OUTER_JOINS));
        facts.put(
                SqlInfo.SQL_SUPPORTED_SUBQUERIES,
                mask(
                        SqlSupportedSubqueries.SQL_SUBQUERIES_IN_COMPARISONS,
                        SqlSupportedSubqueries.SQL_SUBQUERIES_IN_EXISTS,
                        SqlSupportedSubqueries.SQL_SUBQUERIES_IN_INS,
                        SqlSupportedSubqueries.SQL_SUBQUERIES_IN_QUANTIFIEDS));
        put(
                facts,
                mask(),
                SqlInfo.SQL_ANSI92_SUPPORTED_LEVEL,
                SqlInfo.SQL_SCHEMAS_SUPPORTED_ACTIONS,
                SqlInfo.SQL_CATALOGS_SUPPORTED_ACTIONS,
                SqlInfo.SQL_SUPPORTED_POSITIONED_COMMANDS);
        put(
                facts,
                true,
                SqlInfo.SQL_SUPPORTS_COLUMN_ALIASING,
                SqlInfo.SQL_NULL_PLUS_NULL_IS_NULL,
                SqlInfo.SQL_SUPPORTS_TABLE_CORRELATION_NAMES,
                SqlInfo.SQL_SUPPORTS_EXPRESSIONS_IN_ORDER_BY,
                SqlInfo.SQL_SUPPORTS_ORDER_BY_UNRELATED,
                SqlInfo.SQL_SUPPORTS_LIKE_ESCAPE_CLAUSE,
                SqlInfo.SQL_SUPPORTS_NON_NULLABLE_COLUMNS,
                SqlInfo.SQL_CORRELATED_SUBQUERIES_SUPPORTED);
        put(
                facts,
                false,
                SqlInfo.SQL_SUPPORTS_DIFFERENT_TABLE_CORRELATION_NAMES,
                SqlInfo.SQL_SUPPORTS_INTEGRITY_ENHANCEMENT_FACILITY);
    }

    private static void addLimits(Map<SqlInfo, Object> facts) {
        put(
                facts,
                (long) Names.MAX_LENGTH,
                SqlInfo.SQL_MAX_COLUMN_NAME_LENGTH,
                SqlInfo.SQL_MAX_TABLE_NAME_LENGTH,
                SqlInfo.SQL_DB_SCHEMA_NAME_LENGTH);
        facts.put(SqlInfo.SQL_MAX_COLUMNS_IN_TABLE, (long) TableSpec.MAX_COLUMNS);
        facts.put(SqlInfo.SQL_MAX_ROW_SIZE, (long) TableWrites.MAX_BATCH_BYTES);
        facts.put(SqlInfo.SQL_MAX_ROW_SIZE_INCLUDES_BLOBS, true);
        put(
                facts,
                NONE,
                SqlInfo.SQL_MAX_BINARY_LITERAL_LENGTH,
                SqlInfo.SQL_MAX_CHAR_LITERAL_LENGTH,
                SqlInfo.SQL_MAX_COLUMNS_IN_GROUP_BY,
                SqlInfo.SQL_MAX_COLUMNS_IN_INDEX,
                SqlInfo.SQL_MAX_COLUMNS_IN_ORDER_BY,
                SqlInfo.SQL_MAX_COLUMNS_IN_SELECT,
                SqlInfo.SQL_MAX_CONNECTIONS,
                SqlInfo.SQL_MAX_CURSOR_NAME_LENGTH,
                SqlInfo.SQL_MAX_INDEX_LENGTH,
                SqlInfo.SQL_MAX_PROCEDURE_NAME_LENGTH,
                SqlInfo.SQL_MAX_CATALOG_NAME_LENGTH,
                SqlInfo.SQL_MAX_STATEMENT_LENGTH,
                SqlInfo.SQL_MAX_STATEMENTS,
                SqlInfo.SQL_MAX_TABLES_IN_SELECT,
                SqlInfo.SQL_MAX_USERNAME_LENGTH);
    }

    private static void put(Map<SqlInfo, Object> facts, Object value, SqlInfo... names) {
        Arrays.stream(names).forEach(name -> facts.put(name, value));
    }

    private static int mask(ProtocolMessageEnum... options) {
        return Arrays.stream(options)
                .mapToInt(option -> 1 << option.getNumber())
                .sum();
    }

    private static List<String> words(String list) {
        return List.of(list.split(" "));
    }
}
