package dev.forebay.sql.statement;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.sql.syntax.Statement;

/** Runs ALTER TABLE. */
public final class Alterations {
    private Alterations() {}

    public static void run(Statement.AlterTable alter, Catalog catalog) {
        if (isNeedless(alter, catalog)) {
            return;
        }
        if (!(alter.change() instanceof TableChange.SetOptions || alter.change() instanceof TableChange.ResetOptions)) {
            catalog.find(alter.name())
                    .flatMap(table -> table.options().source())
                    .ifPresent(source -> {
                        throw new ForebayException(
                                ErrorCode.INVALID_DEFINITION,
                                "Table %s is a mirror, and its columns follow source %s"
                                        .formatted(alter.name(), source));
                    });
        }
        try {
            catalog.alterTable(alter.name(), alter.change());
        } catch (ForebayException failure) {
            // Another statement may have come first.
            if (failure.code().kind() != ErrorCode.Kind.USER || !isNeedless(alter, catalog)) {
                throw failure;
            }
        }
    }

    private static boolean isNeedless(Statement.AlterTable alter, Catalog catalog) {
        return catalog.find(alter.name())
                .map(table -> alter.ifNeeded() && isDone(alter.change(), table))
                .orElse(alter.ifExists());
    }

    private static boolean isDone(TableChange change, TableDefinition table) {
        return change instanceof TableChange.AddColumn add
                ? table.findColumn(add.column().name()).isPresent()
                : change instanceof TableChange.DropColumn drop
                        && table.findColumn(drop.name()).isEmpty();
    }
}
