package dev.forebay.sources.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The changes of a table that is being copied, in a temporary file. */
final class Spool implements AutoCloseable {
    private final Path file;
    private final DataOutputStream out;
    private final List<List<String>> columnLists = new ArrayList<>();
    private long count;

    Spool(Path folder) {
        file = folder.resolve("changes-" + UUID.randomUUID());
        try {
            out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)));
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    void add(LogEvent.Change change) {
        if (!columnLists.contains(change.columns())) {
            columnLists.add(change.columns());
        }
        try {
            out.writeByte(change.kind().ordinal());
            out.writeLong(change.origin());
            out.writeInt(columnLists.indexOf(change.columns()));
            write(change.before());
            write(change.after());
            count++;
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    void replay(String table, Consumer<LogEvent.Change> sink) {
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
            out.flush();
            for (long nth = 0; nth < count; nth++) {
                LogEvent.Kind kind = LogEvent.Kind.values()[in.readByte()];
                sink.accept(new LogEvent.Change(
                        table, kind, in.readLong(), columnLists.get(in.readInt()), read(in), read(in)));
            }
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    @Override
    public void close() {
        try (out) {
            Files.deleteIfExists(file);
        } catch (IOException failure) {
            LoggerFactory.getLogger(Spool.class).debug("The next start removes {}", file, failure);
        }
    }

    private void write(@Nullable String @Nullable [] texts) throws IOException {
        out.writeInt(texts == null ? -1 : texts.length);
        for (int i = 0; texts != null && i < texts.length; i++) {
            String text = texts[i];
            byte[] bytes = text == null ? new byte[0] : text.getBytes(UTF_8);
            out.writeInt(text == null ? -1 : bytes.length);
            out.write(bytes);
        }
    }

    private static @Nullable String @Nullable [] read(DataInputStream in) throws IOException {
        int width = in.readInt();
        if (width < 0) {
            return null;
        }
        @Nullable String[] texts = new String[width];
        for (int i = 0; i < width; i++) {
            int length = in.readInt();
            texts[i] = length < 0 ? null : new String(in.readNBytes(length), UTF_8);
        }
        return texts;
    }

    private ForebayException failed(IOException cause) {
        return new ForebayException(
                ErrorCode.DISK_FULL, "Cannot keep changes in %s: %s".formatted(file, cause.getMessage()), cause);
    }
}
