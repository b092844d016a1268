package dev.forebay.tableserver.eventtime;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.LongStream;

/** What an entry holds that moves a watermark with no rows. Whatever rests on a clock or a setting is logged as one. */
public sealed interface TimeNote {
    byte RULE = 0;
    byte HEARTBEAT = 1;
    byte QUIET = 2;
    byte ABORTED = 3;

    byte[] encode();

    /** The table's options have changed. */
    record Rule(TimeRule rule) implements TimeNote {
        @Override
        public byte[] encode() {
            return rule.writeTo(start(RULE, TimeRule.BYTES)).array();
        }
    }

    /** Counts as these events would. */
    record Heartbeat(Events events) implements TimeNote {
        @Override
        public byte[] encode() {
            ByteBuffer out = start(HEARTBEAT, events.encodedBytes());
            events.writeTo(out);
            return out.array();
        }
    }

    /** The shards that have had no event after this time are idle. */
    record Quiet(long sinceMicros) implements TimeNote {
        @Override
        public byte[] encode() {
            return start(QUIET, Long.BYTES).putLong(sinceMicros).array();
        }
    }

    /** These transactions hold the watermark no longer. */
    record Aborted(List<Long> transactions) implements TimeNote {
        @Override
        public byte[] encode() {
            ByteBuffer out = start(ABORTED, Long.BYTES * transactions.size());
            transactions.forEach(out::putLong);
            return out.array();
        }
    }

    static TimeNote read(ByteBuffer encoded) {
        ByteBuffer in = encoded.slice();
        byte kind = in.get();
        return switch (kind) {
            case RULE -> new Rule(TimeRule.read(in));
            case HEARTBEAT -> new Heartbeat(Events.read(in));
            case QUIET -> new Quiet(in.getLong());
            case ABORTED ->
                new Aborted(LongStream.generate(in::getLong)
                        .limit(in.remaining() / Long.BYTES)
                        .boxed()
                        .toList());
            default -> throw new IllegalStateException("No note about event time has the kind " + kind);
        };
    }

    private static ByteBuffer start(byte kind, int bytes) {
        return ByteBuffer.allocate(1 + bytes).put(kind);
    }
}
