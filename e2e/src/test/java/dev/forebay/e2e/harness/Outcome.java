package dev.forebay.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

/** What a finished process wrote, and its exit code. */
public record Outcome(int exitCode, String out, String err) {
    public static Outcome of(ProcessBuilder command, String input) {
        try (RunningCommand running = new RunningCommand(command)) {
            return running.finish(input);
        }
    }

    public Outcome succeeded() {
        assertThat(exitCode).as("exit code of %s", this).isZero();
        return this;
    }

    /** Checks for a refusal of one line, which rules out a stack trace, and gives that line. */
    public String refusal() {
        assertThat(exitCode).as("exit code of %s", this).isEqualTo(1);
        assertThat(out).isEmpty();
        assertThat(err).hasLineCount(1);
        return err.strip();
    }

    /** Checks that the command line itself was refused, and gives the message. */
    public String usageError() {
        assertThat(exitCode).as("exit code of %s", this).isEqualTo(2);
        assertThat(out).isEmpty();
        return err;
    }
}
