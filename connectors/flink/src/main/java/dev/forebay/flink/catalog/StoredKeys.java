package dev.forebay.flink.catalog;

import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableOptions;

/** The keys of the table options that keep what Flink's DDL says and Forebay's definition has no place for. */
final class StoredKeys {
    static final String COMMENT = TableOptions.FLINK_PREFIX + "comment";
    static final String WATERMARK_COLUMN = TableOptions.FLINK_PREFIX + "watermark.column";
    static final String WATERMARK_EXPRESSION = TableOptions.FLINK_PREFIX + "watermark.expression";

    private StoredKeys() {}

    /** Of one of the connector's options, as the table's default. */
    static String option(String key) {
        return TableOptions.FLINK_PREFIX + key;
    }

    static String precision(String column) {
        return TableOptions.FLINK_PREFIX + "precision." + Names.fold(column);
    }

    static String comment(String column) {
        return COMMENT + "." + Names.fold(column);
    }

    /**
     * @param number of the computed column, from 0
     * @param part {@code name}, {@code expression}, or {@code position} among all the columns
     */
    static String computed(int number, String part) {
        return TableOptions.FLINK_PREFIX + "computed." + number + "." + part;
    }
}
