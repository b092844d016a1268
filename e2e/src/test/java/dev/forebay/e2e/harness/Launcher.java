package dev.forebay.e2e.harness;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs {@code bin/forebay} of this checkout, as a user would. */
public final class Launcher {
    public static final Path ROOT = Path.of(System.getProperty("forebay.root"));
    public static final Path SCRIPT = ROOT.resolve("bin/forebay");

    private static boolean built;

    private Launcher() {}

    /** The first call builds the product, so that no later wait has to allow for that. */
    public static synchronized ProcessBuilder command(List<String> arguments) {
        if (!built) {
            Outcome.of(new ProcessBuilder(SCRIPT.toString(), "--help"), "").succeeded();
            built = true;
        }
        List<String> command = new ArrayList<>(List.of(SCRIPT.toString()));
        command.addAll(arguments);
        return new ProcessBuilder(command).directory(ROOT.toFile());
    }

    /** A shell pipeline that fails if either side does. */
    public static ProcessBuilder pipedInto(String reader, ProcessBuilder writer) {
        writer.command().addAll(0, List.of("bash", "-o", "pipefail", "-c", "\"$@\" | " + reader, "pipeline"));
        return writer;
    }

    public static Outcome run(String... arguments) {
        return Outcome.of(command(List.of(arguments)), "");
    }
}
