package dev.forebay.sql.syntax;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableSpec;
import dev.forebay.sql.grammar.SqlBaseVisitor;
import dev.forebay.sql.grammar.SqlParser;
import java.util.LinkedHashMap;
import java.util.Map;

/** Reads one ALTER TABLE. */
final class AlterTableParser extends SqlBaseVisitor<TableChange> {
    private final SqlParser.AlterTableContext alter;
    private boolean ifNeeded;

    AlterTableParser(SqlParser.AlterTableContext alter) {
        this.alter = alter;
    }

    Statement.AlterTable parse() {
        TableChange change = alter.alteration().accept(this);
        return new Statement.AlterTable(Spelling.table(alter.tableName()), alter.ifExists() != null, change, ifNeeded);
    }

    @Override
    public TableChange visitAddColumn(SqlParser.AddColumnContext add) {
        SqlParser.ColumnDefinitionContext column = add.columnDefinition();
        String name = Spelling.name(column.identifier());
        if (column.generation() != null) {
            throw new ForebayException(
                    ErrorCode.UNSUPPORTED,
                    "Adding a generated column is not supported, as earlier rows have no value for it; copy the table with CREATE TABLE AS");
        }
        if (column.type() == null) {
            throw SqlText.syntaxError("The new column '" + name + "' needs a type");
        }
        if (column.columnConstraint().stream().anyMatch(constraint -> constraint.PRIMARY() != null)) {
            throw UnsupportedSyntax.refusal("Adding a PRIMARY KEY column");
        }
        ifNeeded = add.ifNotExists() != null;
        boolean nullable = column.columnConstraint().stream().allMatch(constraint -> constraint.NOT() == null);
        return new TableChange.AddColumn(
                new TableSpec.ColumnSpec(name, SqlTypes.declared(name, column.type()), nullable));
    }

    @Override
    public TableChange visitDropColumn(SqlParser.DropColumnContext drop) {
        ifNeeded = drop.ifExists() != null;
        return new TableChange.DropColumn(Spelling.name(drop.identifier()));
    }

    @Override
    public TableChange visitRenameColumn(SqlParser.RenameColumnContext rename) {
        return new TableChange.RenameColumn(Spelling.name(rename.identifier(0)), Spelling.name(rename.identifier(1)));
    }

    @Override
    public TableChange visitWidenColumn(SqlParser.WidenColumnContext widen) {
        String name = Spelling.name(widen.identifier());
        return new TableChange.WidenColumn(name, SqlTypes.declared(name, widen.type()));
    }

    @Override
    public TableChange visitSetOptions(SqlParser.SetOptionsContext set) {
        Map<String, String> options = new LinkedHashMap<>();
        set.option().forEach(option -> Spelling.addOption(option, options));
        return new TableChange.SetOptions(options);
    }

    @Override
    public TableChange visitResetOptions(SqlParser.ResetOptionsContext reset) {
        return new TableChange.ResetOptions(
                reset.optionKey().stream().map(Spelling::optionKey).toList());
    }
}
