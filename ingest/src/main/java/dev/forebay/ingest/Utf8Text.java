package dev.forebay.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Text of any encoding as valid UTF-8 with no byte-order mark. Unless a mark, zero bytes or the user tell, the first byte
 * past ASCII decides between UTF-8 and Windows-1252. A read fails only when it has given all the text before the fault.
 */
final class Utf8Text extends InputStream {
    static final Charset WINDOWS_1252 = Charset.forName("windows-1252");

    private static final int CHUNK_BYTES = 64 << 10;
    private static final List<Charset> MARKED =
            List.of(UTF_8, Charset.forName("UTF-32LE"), Charset.forName("UTF-32BE"), UTF_16LE, UTF_16BE);

    /** Any bytes decode as Windows-1252. These are UTF-8's accents and dashes, and whole words of other scripts. */
    private static final Pattern NOT_WESTERN = Pattern.compile("[\\xc2\\xc3][\\x80-\\xbf]|\\xe2\\x80[\\x80-\\xbf]"
            + "|([\\x80-\\xff&&[^\\x84\\x85\\x91-\\x97\\xa0\\xab\\xbb]])(?!\\1{3})"
            + "[\\x80-\\xff&&[^\\x84\\x85\\x91-\\x97\\xa0\\xab\\xbb]]{3}");

    private final InputStream source;
    private final ReadOptions options;
    private final ByteBuffer raw = ByteBuffer.allocate(CHUNK_BYTES).limit(0);
    private ByteBuffer ready = ByteBuffer.allocate(0);
    private CharBuffer decoded = CharBuffer.allocate(0);
    private @Nullable CharsetDecoder decoder;
    private boolean guessed;
    private boolean started;
    private boolean ended;
    private @Nullable String fault;

    Utf8Text(InputStream source, ReadOptions options) {
        this.source = source;
        this.options = options;
    }

    /** The encoding, if the bytes so far were taken for one that no mark or option names, other than UTF-8. */
    Optional<Charset> guess() {
        return Optional.ofNullable(decoder)
                .map(CharsetDecoder::charset)
                .filter(found -> guessed && !found.equals(UTF_8));
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        while (!ready.hasRemaining()) {
            if (fault != null) {
                throw new IOException("%s; name the file's encoding with %s, or save it as UTF-8"
                        .formatted(fault, options.advice(ReadOptions.ENCODING, "NAME")));
            }
            if (!fill()) {
                return -1;
            }
            convert();
        }
        int count = Math.min(length, ready.remaining());
        ready.get(bytes, offset, count);
        return count;
    }

    private boolean fill() throws IOException {
        raw.compact();
        int read = ended ? 0 : source.readNBytes(raw.array(), raw.position(), raw.remaining());
        ended = read < raw.remaining();
        raw.position(raw.position() + read).flip();
        if (!started) {
            started = true;
            Optional<Charset> stated = skipMark().or(() -> options.encoding.filter(named -> !named.equals(UTF_16)));
            guessed = stated.isEmpty();
            decoder = stated.or(this::wideByZeros)
                    .or(() -> options.encoding)
                    .map(Charset::newDecoder)
                    .orElse(null);
        }
        return raw.hasRemaining();
    }

    private void convert() {
        int start = raw.position();
        int ascii = decoder == null || decoder.charset().equals(UTF_8) ? asciiEnd() : start;
        if (ascii == raw.limit() || (decoder == null && ascii > start)) {
            ready = raw.slice(start, ascii - start);
            raw.position(ascii);
            return;
        }
        if (decoder == null) {
            ByteBuffer first = raw.slice();
            UTF_8.newDecoder().decode(first, CharBuffer.allocate(2), ended);
            decoder = (first.position() > 0 ? UTF_8 : WINDOWS_1252).newDecoder();
        }
        Charset charset = decoder.charset();
        if (guessed && charset.equals(WINDOWS_1252)) {
            Matcher foreign = NOT_WESTERN.matcher(new String(raw.array(), start, raw.remaining(), ISO_8859_1));
            if (foreign.find()) {
                raw.limit(start + foreign.start());
                fault = "the text is neither all UTF-8 nor all Windows-1252";
            }
        }
        if (decoder.decode(raw, emptyChars(), ended).isError()) {
            fault = "it is not %s text%s".formatted(charset, guessed ? ", as the text before it is" : "");
        }
        ready = charset.equals(UTF_8) ? raw.slice(start, raw.position() - start) : UTF_8.encode(decoded.flip());
    }

    /** The JDK's decoder looks at many more bytes at once than a loop here could. */
    private int asciiEnd() {
        ByteBuffer rest = raw.duplicate();
        US_ASCII.newDecoder().decode(rest, emptyChars(), true);
        return rest.position();
    }

    private CharBuffer emptyChars() {
        decoded = decoded.capacity() < 2 * raw.remaining() ? CharBuffer.allocate(2 * raw.remaining()) : decoded.clear();
        return decoded;
    }

    private Optional<Charset> skipMark() {
        for (Charset charset : MARKED) {
            ByteBuffer mark = ByteBuffer.wrap("\ufeff".getBytes(charset));
            if (raw.remaining() >= mark.limit() && raw.slice(0, mark.limit()).equals(mark)) {
                raw.position(mark.limit());
                return Optional.of(charset);
            }
        }
        return Optional.empty();
    }

    /** Separators, digits and line ends each have a zero byte in UTF-16, always on the same side. */
    private Optional<Charset> wideByZeros() {
        int length = Math.min(raw.limit(), 4096);
        int[] zeros = new int[2];
        for (int at = 0; at < length; at++) {
            zeros[at & 1] += raw.get(at) == 0 ? 1 : 0;
        }
        int most = Math.max(zeros[0], zeros[1]);
        boolean wide = most > 1 && most * 16 > length && most > 8 * Math.min(zeros[0], zeros[1]);
        return wide ? Optional.of(zeros[0] == most ? UTF_16BE : UTF_16LE) : Optional.empty();
    }
}
