package dev.forebay.sql.statement;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.query.PlannedQuery;
import dev.forebay.sql.syntax.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The SET clause of an UPDATE, as the expressions of a whole new row. */
final class Assignments {
    private final Statement.Target target;
    private final List<Column> assigned;
    private final List<String> values;

    Assignments(Statement.Update update, TableDefinition table) {
        target = update.target();
        assigned = RowLayout.columnsNamed(
                table,
                update.assignments().stream().map(Statement.Assignment::column).toList());
        values = new ArrayList<>(table.columns().stream().map(target::reference).toList());
        for (int i = 0; i < assigned.size(); i++) {
            if (assigned.get(i).isGenerated()) {
                throw new ForebayException(
                        ErrorCode.INVALID_ARGUMENT,
                        RowLayout.subject(table, assigned.get(i)) + " is generated; set the columns that it reads");
            }
            values.set(
                    table.indexOf(assigned.get(i)),
                    "(" + update.assignments().get(i).expression() + ")");
        }
    }

    boolean sets(Column column) {
        return assigned.contains(column);
    }

    /** The new row, then these columns of the old one. */
    List<String> valuesThen(List<Column> old) {
        return Stream.concat(values.stream(), old.stream().map(target::reference))
                .toList();
    }

    void checkWidth(PlannedQuery query, int oldColumns) {
        if (query.columns().size() != values.size() + oldColumns) {
            throw new ForebayException(ErrorCode.INVALID_ARGUMENT, "Each expression after SET must give one value");
        }
    }
}
