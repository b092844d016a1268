package dev.forebay.cli.shell;

import dev.forebay.cli.output.Format;
import dev.forebay.cli.terminal.StandardStreams;
import dev.forebay.cli.terminal.StopSignals;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.Result;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** Runs statements in order and prints their results, up to the first that fails. */
final class ScriptRunner {
    private static final int QUOTED_CHARACTERS = 40;

    private final ForebayClient client;
    private final Format format;
    private final OutputStream out = StandardStreams.results();

    ScriptRunner(ForebayClient client, Format format) {
        this.client = client;
        this.format = format;
    }

    void run(List<String> statements, StopSignals stop) throws IOException {
        for (int i = 0; i < statements.size(); i++) {
            String statement = statements.get(i);
            String place = statements.size() == 1
                    ? ""
                    : "Statement %d of %d (%s): ".formatted(i + 1, statements.size(), beginningOf(statement));
            try (Result result = client.query(statement, stop.cancellation())) {
                format.print(result, out);
            } catch (ForebayException failure) {
                String reason = stop.received() ? "Cancelled" : failure.getMessage();
                throw new ForebayException(failure.code(), place + reason, failure);
            } catch (IOException failure) {
                if (i == statements.size() - 1) {
                    throw failure;
                }
                // A closed pipe would end the command with success, though statements were left out.
                throw new ForebayException(
                        ErrorCode.CANCELLED,
                        place + "Cannot print its result, so the rest did not run: " + failure.getMessage(),
                        failure);
            }
        }
    }

    private static String beginningOf(String statement) {
        String shown = DiscreetHistory.mayHoldSecret(statement) ? statement.replaceFirst("(?s)[('].*", "") : statement;
        int[] characters = shown.codePoints().limit(QUOTED_CHARACTERS).toArray();
        String beginning = new String(characters, 0, characters.length);
        return beginning.replaceAll("\\s+", " ") + (beginning.length() < statement.length() ? "..." : "");
    }
}
