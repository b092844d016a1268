package dev.forebay.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads scripts and configuration files. */
public final class TextInput {
    static final int MAX_BYTES = 64 << 20;

    private TextInput() {}

    public static String read(Path file) throws IOException {
        if (Files.isDirectory(file)) {
            throw new ForebayException(ErrorCode.INVALID_FILE, file + " is a directory, not a file");
        }
        try (InputStream in = Files.newInputStream(file)) {
            return read(in, file.toString());
        }
    }

    /** UTF-8, or UTF-16 with a byte order mark. Lines end in LF, whatever they ended in before. */
    public static String read(InputStream in, String name) throws IOException {
        byte[] bytes = in.readNBytes(MAX_BYTES + 1);
        if (bytes.length > MAX_BYTES) {
            throw new ForebayException(
                    ErrorCode.LIMIT_EXCEEDED, "%s is longer than %d MiB".formatted(name, MAX_BYTES >> 20));
        }
        boolean utf16 = bytes.length > 0 && (bytes[0] & 0xFE) == 0xFE;
        try {
            String text = (utf16 ? StandardCharsets.UTF_16 : UTF_8)
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
            if (text.indexOf('\0') < 0) {
                return text.replaceFirst("^\uFEFF", "").replaceAll("\r\n?", "\n");
            }
        } catch (CharacterCodingException e) {
            throw notText(name);
        }
        throw notText(name);
    }

    private static ForebayException notText(String name) {
        return new ForebayException(ErrorCode.INVALID_FILE, name + " is not UTF-8 text; save it as UTF-8");
    }
}
