package dev.forebay.master;

import dev.forebay.lake.Lake;
import dev.forebay.lake.LakeTable;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;

/** A served table as it is now. Ask again for each step: an ALTER changes the definition, and an upgrade the lake table. */
final class CurrentTable {
    private final Lake lake;
    private volatile TableDefinition definition;

    CurrentTable(TableDefinition definition, Lake lake) {
        this.definition = definition;
        this.lake = lake;
    }

    TableDefinition definition() {
        return definition;
    }

    void redefine(TableDefinition next) {
        definition = next;
    }

    TableId id() {
        return definition.id();
    }

    TableName name() {
        return definition.name();
    }

    LakeTable lake() {
        return lake.table(definition);
    }
}
