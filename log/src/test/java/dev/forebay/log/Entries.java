package dev.forebay.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.error.ForebayException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Text entries in and out of a log. */
public final class Entries {
    private Entries() {}

    public static CompletableFuture<LogAddress> append(WriteAheadLog log, String text) {
        return append(log, UTF_8.encode(text), () -> {});
    }

    public static CompletableFuture<LogAddress> append(WriteAheadLog log, ByteBuffer payload, Runnable onDurable) {
        CompletableFuture<LogAddress> heard = new CompletableFuture<>();
        log.append(payload, new WriteAheadLog.Listener() {
            @Override
            public void durable(LogAddress address) {
                try {
                    onDurable.run();
                } finally {
                    heard.complete(address);
                }
            }

            @Override
            public void failed(ForebayException cause) {
                heard.completeExceptionally(cause);
            }
        });
        return heard;
    }

    public static ForebayException failureOf(CompletableFuture<LogAddress> append) {
        Throwable failure = append.handle((address, cause) -> cause).join();
        assertThat(failure).isInstanceOf(ForebayException.class);
        return (ForebayException) failure;
    }

    public static String read(WriteAheadLog log, LogAddress address, int offset, int length) {
        ByteBuffer bytes = ByteBuffer.allocate(length);
        log.read(address, offset, bytes);
        return new String(bytes.array(), UTF_8);
    }

    static List<String> replay(WriteAheadLog.Opener opener, long appliedIndex) {
        List<String> entries = new ArrayList<>();
        opener.open(
                        appliedIndex,
                        (address, payload) -> entries.add(UTF_8.decode(payload).toString()))
                .close();
        return entries;
    }
}
