package dev.forebay.ingest.spelling;

import java.util.EnumMap;
import java.util.Map;

/** What some text means under each convention that can read it, in the standard spelling. */
public final class Readings {
    private final Map<Convention, String> meanings = new EnumMap<>(Convention.class);
    private int conventions;

    void put(Convention convention, String meaning) {
        meanings.put(convention, meaning);
        conventions |= convention.bit();
    }

    /** The set of those that can read it. */
    public int conventions() {
        return conventions;
    }

    /** Each different meaning under a set of conventions, with the first convention that gives it. */
    public Map<Convention, String> under(int set) {
        Map<Convention, String> distinct = new EnumMap<>(Convention.class);
        meanings.forEach((convention, meaning) -> {
            if (convention.isIn(set) && !distinct.containsValue(meaning)) {
                distinct.put(convention, meaning);
            }
        });
        return distinct;
    }
}
