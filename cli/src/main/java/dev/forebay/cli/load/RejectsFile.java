package dev.forebay.cli.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.forebay.ingest.Reject;
import dev.forebay.model.batch.JsonRows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Lists the rows that a load leaves out, as JSON Lines. */
final class RejectsFile implements Consumer<Reject>, AutoCloseable {
    private static final String START = "{\"file\":";

    private final Path path;
    private final OutputStream out;
    private final JsonGenerator json;
    private long count;

    RejectsFile(Path path) {
        this.path = path;
        try {
            out = new FileOutputStream(path.toFile());
            json = JsonRows.generator(out);
        } catch (IOException failure) {
            throw unwritable(path, failure);
        }
    }

    /** Whether a file is empty, or is what an earlier load left. */
    static boolean mayReplace(Path path) throws IOException {
        try (InputStream bytes = Files.newInputStream(path)) {
            return START.startsWith(new String(bytes.readNBytes(START.length()), UTF_8));
        }
    }

    long count() {
        return count;
    }

    @Override
    public void accept(Reject reject) {
        try {
            reject.writeTo(json);
            json.writeRaw('\n');
            count++;
        } catch (IOException failure) {
            throw unwritable(path, failure);
        }
    }

    /** Comes before the commit, so that no row is left out unseen. */
    void flush() {
        try {
            json.flush();
        } catch (IOException failure) {
            throw unwritable(path, failure);
        }
    }

    @Override
    public void close() {
        try (out) {
            json.close();
        } catch (IOException failure) {
            throw unwritable(path, failure);
        }
    }

    private static ForebayException unwritable(Path path, IOException cause) {
        return new ForebayException(
                ErrorCode.INVALID_FILE,
                "Cannot write the rejects to %s: %s".formatted(path, cause.getMessage()),
                cause);
    }
}
