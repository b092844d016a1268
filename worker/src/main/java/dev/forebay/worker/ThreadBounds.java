package dev.forebay.worker;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;

/**
 * How many tasks a worker runs at once.
 *
 * @param least as many whenever there is work
 * @param most as many for a CALL, or when the backlog is large
 */
public record ThreadBounds(int least, int most) {
    public static final int LIMIT = 64;

    public ThreadBounds {
        if (least < 1 || most < least || most > LIMIT) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "A worker's threads must lie within 1-%d with the smaller bound first, not %d-%d"
                            .formatted(LIMIT, least, most));
        }
    }
}
