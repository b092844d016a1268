package dev.forebay.sources.run;

import dev.forebay.model.error.ForebayException;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps a source's secrets out of what is shown and logged. */
public final class Secrets {
    private static final String HIDDEN = "****";
    private static final Pattern SECRET_KEY = Pattern.compile("password|secret|token|jaas|user\\.info|keystore\\.key");

    /** In a URL, as a parameter or before the host. */
    private static final Pattern WITHIN = Pattern.compile(
            "(?i)(?:password|pwd|secret|token)\\w*=\"?([^&;\"]+)|//[^/:@]*:([^/]+)@|:thin:[^/]+/([^@]+)@");

    private final Map<String, String> options;

    public Secrets(Map<String, String> options) {
        this.options = options;
    }

    public Map<String, String> shownOptions() {
        Map<String, String> shown = new TreeMap<>();
        options.forEach((key, value) -> shown.put(key, isSecret(key) ? HIDDEN : hidden(value, within(key, value))));
        return shown;
    }

    public String hide(String message) {
        return hidden(
                message,
                options.entrySet().stream()
                        .flatMap(option -> Stream.concat(
                                Stream.of(option.getValue()).filter(any -> isSecret(option.getKey())),
                                within(option.getKey(), option.getValue()))));
    }

    /** With no cause, since that may quote a secret too. */
    public ForebayException hide(Throwable failure) {
        ForebayException known = ForebayException.from(failure);
        ForebayException safe = new ForebayException(known.code(), hide(known.getMessage()));
        safe.setStackTrace(failure.getStackTrace());
        return safe;
    }

    private static boolean isSecret(String key) {
        return !key.startsWith("table.") && SECRET_KEY.matcher(key).find();
    }

    private static Stream<String> within(String key, String value) {
        return key.endsWith(SourceOptions.SELECT)
                ? Stream.empty()
                : WITHIN.matcher(value)
                        .results()
                        .flatMap(found -> Stream.of(found.group(1), found.group(2), found.group(3)))
                        .filter(Objects::nonNull);
    }

    /** Only whole words, or a short password would show by the letters that it takes out. */
    private static String hidden(String text, Stream<String> secrets) {
        String rest = text;
        for (String secret : secrets.filter(each -> !each.isEmpty())
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList()) {
            rest = rest.replaceAll("(?<!\\p{Alnum})" + Pattern.quote(secret) + "(?!\\p{Alnum})", HIDDEN);
        }
        return rest;
    }
}
