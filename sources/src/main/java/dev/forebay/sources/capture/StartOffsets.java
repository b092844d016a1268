package dev.forebay.sources.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.connect.runtime.WorkerConfig;
import org.apache.kafka.connect.storage.MemoryOffsetBackingStore;

/** Gives Debezium the position that was committed with the rows. Its own later offsets only release the log. */
public final class StartOffsets extends MemoryOffsetBackingStore {
    static final String SETTING = "forebay.start";

    private ByteBuffer start = ByteBuffer.allocate(0);

    @Override
    public void configure(WorkerConfig config) {
        start = ByteBuffer.wrap(String.valueOf(config.originals().get(SETTING)).getBytes(UTF_8));
    }

    @Override
    public Future<Map<ByteBuffer, ByteBuffer>> get(Collection<ByteBuffer> keys) {
        return executor.submit(() ->
                keys.stream().collect(Collectors.toMap(key -> key, key -> data.getOrDefault(key, start))));
    }

    @Override
    public Set<Map<String, Object>> connectorPartitions(String connector) {
        return Set.of();
    }
}
