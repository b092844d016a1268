package dev.forebay.cli.server;

import dev.forebay.cli.terminal.TextInput;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A file of {@code key = value} lines, with comments on lines that start with {@code #}. */
final class ConfigFile {
    private static final Pattern LINE = Pattern.compile("([^=:\\s]+)\\s*[=:]\\s*([\"']?)(.+)\\2");

    private ConfigFile() {}

    /** {@code where} names the file and the line. */
    record Setting(String key, String value, String where) {
        ForebayException refusal(String reason) {
            return new ForebayException(ErrorCode.INVALID_FILE, where + ": " + reason);
        }
    }

    /** Refuses a key that is not one of {@code keys}, or is there twice. */
    static List<Setting> read(Path file, List<String> keys) throws IOException {
        Map<String, Setting> settings = new LinkedHashMap<>();
        List<String> lines = TextInput.read(file).lines().map(String::strip).toList();
        for (int i = 0; i < lines.size(); i++) {
            if (lines.get(i).isEmpty() || lines.get(i).startsWith("#")) {
                continue;
            }
            Setting setting = parse(lines.get(i), file + ", line " + (i + 1));
            if (!keys.contains(setting.key())) {
                throw setting.refusal(
                        "unknown key '%s'. The keys are: %s".formatted(setting.key(), String.join(", ", keys)));
            }
            if (settings.put(setting.key(), setting) != null) {
                throw setting.refusal("'" + setting.key() + "' is set twice");
            }
        }
        return List.copyOf(settings.values());
    }

    private static Setting parse(String line, String where) {
        Matcher parts = LINE.matcher(line);
        if (!parts.matches()) {
            throw new ForebayException(
                    ErrorCode.INVALID_FILE, "%s: expected key = value, not '%s'".formatted(where, line));
        }
        Setting setting = new Setting(parts.group(1).toLowerCase(Locale.ROOT), parts.group(3), where);
        if (parts.group(2).isEmpty() && setting.value().contains(" #")) {
            throw setting.refusal("a comment needs a line of its own; put a value that holds ' #' in quotes");
        }
        return setting;
    }
}
