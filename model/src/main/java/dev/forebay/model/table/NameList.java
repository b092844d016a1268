package dev.forebay.model.table;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Names with commas between them. One that has a comma, a quote or outer spaces stands in double quotes, as in SQL. */
public final class NameList {
    private static final Pattern ITEM = Pattern.compile("\\G(?:\\s*+\"((?:[^\"]++|\"\")*+)\"\\s*+|([^,]*+))(,|\\z)");

    private NameList() {}

    public static List<String> parse(String text) {
        List<String> names = new ArrayList<>();
        Matcher item = ITEM.matcher(text);
        boolean more = true;
        while (more && item.find()) {
            names.add(
                    item.group(1) != null
                            ? item.group(1).replace("\"\"", "\"")
                            : item.group(2).strip());
            more = !item.group(3).isEmpty();
        }
        return names;
    }

    public static String spell(List<String> names) {
        return names.stream()
                .map(name -> name.equals(name.strip()) && !name.contains(",") && !name.contains("\"")
                        ? name
                        : Names.quote(name))
                .collect(Collectors.joining(","));
    }
}
