package dev.forebay.presto;

import com.facebook.presto.common.ErrorType;
import com.facebook.presto.spi.PrestoException;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.function.Supplier;

/** Turns Forebay's errors into Presto's, whose names are ours after {@code FOREBAY_}. */
final class Failures {
    /** Presto gives each connector a range of codes. This one is clear of those that it ships. */
    private static final int FIRST_CODE = 0x0FB0_0000;

    private Failures() {}

    static <T> T translated(Supplier<T> call) {
        try {
            return call.get();
        } catch (ForebayException failure) {
            throw new PrestoException(() -> codeOf(failure.code()), failure.getMessage(), failure);
        }
    }

    private static com.facebook.presto.common.ErrorCode codeOf(ErrorCode code) {
        ErrorType type = code.kind() == ErrorCode.Kind.USER ? ErrorType.USER_ERROR : ErrorType.EXTERNAL;
        return new com.facebook.presto.common.ErrorCode(FIRST_CODE + code.ordinal(), "FOREBAY_" + code, type);
    }
}
