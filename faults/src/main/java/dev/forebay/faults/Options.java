package dev.forebay.faults;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** The command line of {@code bin/faults}. */
record Options(long seed, int faults, int nodes, Path scratch) {
    static final String USAGE = "Usage: bin/faults [--seed N] [--faults N] [--nodes N] [--scratch DIR]";

    /** Throws {@link IllegalArgumentException} for bad usage. */
    static Options parse(List<String> arguments) {
        long seed = ThreadLocalRandom.current().nextInt(1_000_000);
        int faults = 200;
        int nodes = 3;
        Path scratch = Path.of(System.getProperty("java.io.tmpdir"));
        for (int at = 0; at < arguments.size(); at += 2) {
            String option = arguments.get(at);
            String value = at + 1 < arguments.size() ? arguments.get(at + 1) : "";
            switch (option) {
                case "--seed" -> seed = number(option, value, 0, 999_999_999);
                case "--faults" -> faults = number(option, value, 0, 2000);
                case "--nodes" -> nodes = number(option, value, 1, 9);
                case "--scratch" -> scratch = Path.of(value);
                default -> throw new IllegalArgumentException("'" + option + "' is not an option");
            }
            if (value.isEmpty()) {
                throw new IllegalArgumentException(option + " needs a value");
            }
        }
        if (nodes == 2) {
            throw new IllegalArgumentException("--nodes cannot be 2, since a majority must outlive a fault");
        }
        return new Options(seed, faults, nodes, scratch);
    }

    private static int number(String option, String text, int least, int most) {
        if (text.matches("\\d{1,9}") && Integer.parseInt(text) >= least && Integer.parseInt(text) <= most) {
            return Integer.parseInt(text);
        }
        throw new IllegalArgumentException(
                "%s takes a number from %d to %d, not '%s'".formatted(option, least, most, text));
    }
}
