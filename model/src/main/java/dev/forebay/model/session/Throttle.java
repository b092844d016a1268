package dev.forebay.model.session;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Quotas;
import dev.forebay.model.table.TableName;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A quota that is overdrawn, and the time until it is not.
 *
 * @param client empty if the quota is that of the whole table
 */
public record Throttle(Duration time, Quotas.Rate quota, Optional<String> client) {
    /** A writer who can send its rows again is refused, rather than held back for longer. */
    public static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

    public boolean isLong() {
        return time.compareTo(LONGEST_WAIT) > 0;
    }

    /** Rounded up. */
    public long millis() {
        return time.plusNanos(999_999).toMillis();
    }

    public ForebayException refusal(TableName table) {
        String limit = Stream.of(quota.rows() + " rows", quota.bytes() + " bytes")
                .filter(amount -> !amount.startsWith("0 "))
                .collect(Collectors.joining(" and "));
        String whose = client.map(name -> "Client '%s' is past its quota on table %s".formatted(name, table))
                .orElse("Table " + table + " is past its quota");
        return new ForebayException(
                ErrorCode.OVERLOADED, "%s, of %s a second; try again in %d ms".formatted(whose, limit, millis()));
    }
}
