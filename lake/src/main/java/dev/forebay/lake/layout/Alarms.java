package dev.forebay.lake.layout;

import dev.forebay.model.service.Alarm;
import dev.forebay.model.table.TableName;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a person should know about one table, by cause. They last until they are cleared or the server stops. */
public final class Alarms {
    private static final Logger LOG = LoggerFactory.getLogger(Alarms.class);

    private final TableName table;
    private final Clock clock;
    private final Map<String, Alarm> byCause = new LinkedHashMap<>();

    public Alarms(TableName table, Clock clock) {
        this.table = table;
        this.clock = clock;
    }

    public synchronized void raise(String cause, String message) {
        Alarm before = byCause.get(cause);
        if (before == null || !before.message().equals(message)) {
            LOG.warn("Table {}: {}", table, message);
            byCause.put(cause, new Alarm(table, clock.instant(), message));
        }
    }

    public synchronized void clear(String cause) {
        byCause.remove(cause);
    }

    public synchronized List<Alarm> all() {
        return List.copyOf(byCause.values());
    }
}
