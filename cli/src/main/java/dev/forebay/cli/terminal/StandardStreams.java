package dev.forebay.cli.terminal;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Optional;
import org.jline.terminal.spi.SystemStream;
import org.jline.terminal.spi.TerminalProvider;

/** Results go to standard output, and everything else to standard error. */
public final class StandardStreams {
    private StandardStreams() {}

    /** Unlike {@code System.out}, it throws when its reader has gone or its disk is full. */
    public static OutputStream results() {
        return new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16);
    }

    public static void note(String message) {
        System.err.println(DisplayText.harmless(message));
    }

    /** Writes text of our own as it is, with no end of line. */
    public static void draw(String text) {
        System.err.print(text);
        System.err.flush();
    }

    public static void complain(String message) {
        note("forebay: " + message);
    }

    /** Whether a write failed only because its reader, such as {@code head}, had seen enough. */
    public static boolean isClosedPipe(Exception failure) {
        return failure instanceof IOException && "Broken pipe".equals(failure.getMessage());
    }

    /** The columns of the terminal behind standard error, or 0 if there is none. */
    public static int errorWidth() {
        return terminal()
                .filter(system -> system.isSystemStream(SystemStream.Error))
                .map(system -> system.systemStreamWidth(SystemStream.Error))
                .map(width -> width > 0 ? width : 80)
                .orElse(0);
    }

    public static boolean isInputATerminal() {
        return terminal()
                .filter(system -> system.isSystemStream(SystemStream.Input))
                .isPresent();
    }

    private static Optional<TerminalProvider> terminal() {
        try {
            return Optional.of(TerminalProvider.load("jni"));
        } catch (IOException | LinkageError noNativeLibrary) {
            return Optional.empty();
        }
    }
}
