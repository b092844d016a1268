package dev.forebay.client;

import dev.forebay.model.consumers.GroupLimits;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Start;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * How a {@link GroupConsumer} takes part in its group.
 *
 * @param start for the shards in which the group has no offset yet
 * @param instance empty unless it is a static member
 */
public record ConsumerSettings(
        String group,
        String table,
        Start start,
        Selection selection,
        String instance,
        Duration sessionTimeout,
        Duration maxPollInterval) {
    private static final Duration LONGEST_POLL_INTERVAL = Duration.ofHours(24);

    public ConsumerSettings {
        GroupLimits.checkGroup(group);
        GroupCalls.checkIsPlace(start);
        if (!GroupLimits.isSession(TimeUnit.MILLISECONDS.convert(sessionTimeout))) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "A consumer's session time-out must be from 1 s to 30 minutes");
        }
        if (TimeUnit.MILLISECONDS.convert(maxPollInterval) < 1
                || maxPollInterval.compareTo(LONGEST_POLL_INTERVAL) > 0) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT, "The longest time between two polls must be from 1 ms to 24 hours");
        }
    }

    /** All columns from the earliest change, with a session of 30 s and up to 5 minutes between polls. */
    public static ConsumerSettings of(String group, String table) {
        return new ConsumerSettings(
                group, table, Start.Named.EARLIEST, Selection.ALL, "", Duration.ofSeconds(30), Duration.ofMinutes(5));
    }

    public ConsumerSettings from(Start other) {
        return new ConsumerSettings(group, table, other, selection, instance, sessionTimeout, maxPollInterval);
    }

    /** As for {@link ForebayClient#subscribe}. A commit passes the rows that were filtered out. */
    public ConsumerSettings selecting(Selection other) {
        return new ConsumerSettings(group, table, start, other, instance, sessionTimeout, maxPollInterval);
    }

    /** A static member: one that returns under this name within the session gets its shards back, with no rebalance. */
    public ConsumerSettings asInstance(String name) {
        GroupLimits.checkName("A static member's name", name);
        return new ConsumerSettings(group, table, start, selection, name, sessionTimeout, maxPollInterval);
    }

    /** The silence after which its shards go to others. */
    public ConsumerSettings withSessionTimeout(Duration time) {
        return new ConsumerSettings(group, table, start, selection, instance, time, maxPollInterval);
    }

    /** A consumer that does not poll for this long leaves its group, until it polls again. */
    public ConsumerSettings withMaxPollInterval(Duration time) {
        return new ConsumerSettings(group, table, start, selection, instance, sessionTimeout, time);
    }
}
