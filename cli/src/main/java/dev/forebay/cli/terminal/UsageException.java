package dev.forebay.cli.terminal;

/** Options that are each well formed, but make no sense together. It ends the command with exit code 2. */
public final class UsageException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public UsageException(String message) {
        super(message);
    }
}
