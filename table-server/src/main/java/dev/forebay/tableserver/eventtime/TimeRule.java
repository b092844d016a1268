package dev.forebay.tableserver.eventtime;

import dev.forebay.model.table.Column;
import dev.forebay.model.table.EventTimeOptions;
import dev.forebay.model.table.TableDefinition;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** What decides how entries move a watermark. It is logged, since a replay may find the table altered. */
public record TimeRule(int columnId, long latenessMicros, long aheadMicros, int shards) {
    static final int BYTES = 24;
    private static final int NO_COLUMN = -1;

    public static Optional<TimeRule> of(TableDefinition table) {
        return EventTimeOptions.find(table)
                .map(options -> new TimeRule(
                        table.eventTimeColumn().map(Column::id).orElse(NO_COLUMN),
                        TimeUnit.MICROSECONDS.convert(options.lateness()),
                        TimeUnit.MICROSECONDS.convert(options.ahead()),
                        table.shards()));
    }

    ByteBuffer writeTo(ByteBuffer out) {
        return out.putInt(columnId).putLong(latenessMicros).putLong(aheadMicros).putInt(shards);
    }

    static TimeRule read(ByteBuffer in) {
        return new TimeRule(in.getInt(), in.getLong(), in.getLong(), in.getInt());
    }
}
