package dev.forebay.lake.outside;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.GeneratedColumns;
import dev.forebay.model.table.Names;
import java.sql.SQLException;
import java.util.stream.Collectors;

/** Computes the generated columns of another writer's rows, which pruning must be able to trust. */
record Regeneration(Intake intake, RowTable rows) {
    private static final String DIFFERING = "regenerated";

    void run() throws SQLException {
        for (Column column : GeneratedColumns.of(intake.table())) {
            intake.session().execute("CREATE OR REPLACE TEMPORARY TABLE " + DIFFERING + " AS " + differing(column));
            correct(column);
        }
    }

    /** The result is in a list, so that a failure differs from NULL. */
    private String differing(Column column) {
        String inputs = GeneratedColumns.inputsOf(intake.table(), column).stream()
                .map(input -> ", " + TypeForm.ARROW.convert(SqlText.name(input), input.type(), TypeForm.SQL) + " AS "
                        + Names.quote(input.name()))
                .collect(Collectors.joining());
        String value = TypeForm.SQL.convert(
                "CAST((%s) AS %s)".formatted(requireNonNull(column.expression()).sql(), column.type()),
                column.type(),
                TypeForm.ARROW);
        // No input has the column's own name.
        String own = Names.quote(column.name());
        return ("FROM (SELECT struct_extract(%1$s, 'place') AS place, struct_extract(%1$s, 'given') AS given, TRY([%2$s]) AS result"
                        + " FROM (SELECT {'place': %3$s, 'given': %4$s} AS %1$s%5$s FROM %6$s WHERE NOT %7$s AND %8$s IS NULL))"
                        + " WHERE result IS NULL OR result[1] IS DISTINCT FROM given")
                .formatted(
                        own,
                        value,
                        RowTable.SEQUENCE,
                        SqlText.name(column),
                        inputs,
                        rows.name(),
                        MetaColumns.DELETED,
                        RowTable.MISFIT);
    }

    private void correct(Column column) throws SQLException {
        note(
                leaveOut("result IS NULL"),
                "Rows for which the generated column '%s' cannot be computed were left out; correct them and write them again",
                column);
        if (intake.table().primaryKey().contains(column)) {
            // Taking one under its right key would leave the row that it was to replace.
            note(
                    leaveOut("given IS NOT NULL"),
                    "Rows whose key column '%s' differs from its expression were left out; correct them and write them again",
                    column);
        }
        long corrected = intake.session()
                .execute("UPDATE %1$s SET %2$s = %3$s.result[1] FROM %3$s WHERE %1$s.%4$s = %3$s.place"
                        .formatted(rows.name(), SqlText.name(column), DIFFERING, RowTable.SEQUENCE));
        note(
                corrected,
                "Rows whose generated column '%s' differs from its expression were taken in with the expression's value",
                column);
    }

    private long leaveOut(String condition) throws SQLException {
        return rows.delete("%s IN (SELECT place FROM %s WHERE %s)".formatted(RowTable.SEQUENCE, DIFFERING, condition));
    }

    private void note(long count, String sentence, Column column) {
        if (count > 0) {
            intake.findings().add(sentence.formatted(column.name()), count);
        }
    }
}
