package dev.forebay.model.table;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** An append table drops a row whose key it has stored within the window. */
public record DedupOptions(List<String> key, Duration window) {
    static final String KEY = "dedup.key";
    static final String WINDOW = "dedup.window";

    static Optional<DedupOptions> parse(Map<String, String> given) {
        String key = given.get(KEY);
        String window = given.get(WINDOW);
        if (key == null && window == null) {
            return Optional.empty();
        }
        if (key == null || window == null) {
            throw new ForebayException(
                    ErrorCode.INVALID_DEFINITION, "Table options '%s' and '%s' need each other".formatted(KEY, WINDOW));
        }
        return Optional.of(
                new DedupOptions(NameList.parse(key), Durations.parse("Table option '" + WINDOW + "'", window)));
    }

    void check(TableDefinition table, Function<String, ForebayException> refusal) {
        if (table.isKeyed()) {
            throw refusal.apply("option '%s' needs a table with no PRIMARY KEY".formatted(KEY));
        }
        if (table.isRawTopic() || table.isAdopted()) {
            throw refusal.apply("option '%s' is not for a raw topic or an adopted table".formatted(KEY));
        }
        DefinitionRules.checkFlatColumns(KEY, key, table, refusal);
        // The keys are read back from the changes after a restart.
        if (window.isZero() || window.compareTo(table.options().changelogRetention()) > 0) {
            throw refusal.apply("'%s' must be above 0, and no longer than 'changelog.retention'".formatted(WINDOW));
        }
    }
}
