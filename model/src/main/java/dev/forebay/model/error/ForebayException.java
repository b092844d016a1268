package dev.forebay.model.error;

import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.apache.arrow.memory.OutOfMemoryException;
import org.jspecify.annotations.Nullable;

/** A refusal or failure whose message is written for the user. */
public class ForebayException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorCode code;

    public ForebayException(ErrorCode code, String message) {
        this(code, message, null);
    }

    public ForebayException(ErrorCode code, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
    }

    /** The failure behind a future's wrappers, or an internal error around anything that is not ours. */
    public static ForebayException from(Throwable failure) {
        Throwable cause = failure;
        while ((cause instanceof CompletionException || cause instanceof ExecutionException)
                && cause.getCause() != null) {
            cause = cause.getCause();
        }
        if (cause instanceof ForebayException known) {
            return known;
        }
        if (cause instanceof OutOfMemoryException) {
            return new ForebayException(
                    ErrorCode.OVERLOADED, "The server is out of memory for this request; try again", cause);
        }
        return new ForebayException(ErrorCode.INTERNAL, cause.toString(), cause);
    }

    /** Keeps the thread's interrupt, and gives the error for a wait that it ended. */
    public static ForebayException interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new ForebayException(ErrorCode.CANCELLED, "Interrupted while waiting", cause);
    }

    public ErrorCode code() {
        return code;
    }

    public boolean isRetriable() {
        return code.kind() == ErrorCode.Kind.RETRY;
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
