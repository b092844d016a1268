package dev.forebay.model.service;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Names a transaction, and never another.
 *
 * @param number of the master's decision that began it
 * @param nonce tells it from one with the same number in another cluster, or in a restored copy of this one
 */
public record TransactionId(long number, long nonce) {
    private static final Pattern TEXT = Pattern.compile("([1-9][0-9]{0,17})-([0-9a-f]{16})");

    public static TransactionId parse(String text) {
        Matcher parts = TEXT.matcher(text);
        if (!parts.matches()) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "'%.80s' is not the id of a transaction, such as 17-3fa4c2d09b1e7785".formatted(text));
        }
        return new TransactionId(Long.parseLong(parts.group(1)), HexFormat.fromHexDigitsToLong(parts.group(2)));
    }

    @Override
    public String toString() {
        return number + "-" + HexFormat.of().toHexDigits(nonce);
    }
}
