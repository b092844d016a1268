package dev.forebay.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.forebay.model.error.ForebayException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.io.input.BoundedInputStream;

/**
 * Guesses the types of a large file on several cores. It is cut at line ends, and each part is read as a file of its own
 * under the same header. A cut inside quotes leaves the part before it with an unclosed quote. So on any fault this gives
 * up, and a single pass over the whole file decides.
 */
final class CsvParts {
    private static final long LEAST_PART_BYTES = 4 << 20;
    private static final int MOST_PARTS = 8;
    private static final int SEARCH_BYTES = 64 << 10;
    private static final Pattern LINE_END = Pattern.compile("\r\n|\n|\r(?=[^\n])");

    private final CsvFile file;
    private final Path path;
    private final long headLines;
    private final Quoting quoting;

    /** @param whole has read no row yet */
    CsvParts(CsvFile file, CsvRecords whole, Path path) {
        this.file = file;
        this.path = path;
        headLines = whole.scanner().nextLine() - 1;
        quoting = whole.scanner().quoting();
    }

    /** Empty if the file is small, or cannot be read in parts. */
    Optional<CsvGuesses> guess() throws IOException {
        long size = Files.size(path);
        int count = (int) Math.min(
                size / LEAST_PART_BYTES,
                Math.min(MOST_PARTS, Runtime.getRuntime().availableProcessors()));
        if (count < 2 || file.options().encoding.isPresent()) {
            return Optional.empty();
        }
        long[] cuts = new long[count + 1];
        for (int part = 0; part < count; part++) {
            cuts[part] = afterLines(part * size / count, part == 0 ? headLines : 1);
        }
        cuts[count] = size;
        if (Arrays.stream(cuts).anyMatch(cut -> cut < 0)) {
            return Optional.empty();
        }
        byte[] head = bytesAt(0, (int) cuts[0]);
        List<CsvGuesses> parts = IntStream.range(0, count)
                .parallel()
                .mapToObj(part -> guess(head, cuts[part], cuts[part + 1], part == count - 1))
                .flatMap(Optional::stream)
                .toList();
        if (parts.size() < count) {
            return Optional.empty();
        }
        parts.subList(1, count).forEach(parts.get(0)::addAll);
        return Optional.of(parts.get(0));
    }

    private Optional<CsvGuesses> guess(byte[] head, long from, long to, boolean isLast) {
        List<Contents> passes = new ArrayList<>();
        Supplier<Contents> open = () -> {
            passes.add(open(head, from, to));
            return passes.get(passes.size() - 1);
        };
        try {
            CsvRecords records = file.part(open, isLast).records(open.get(), BadRows.refused());
            CsvGuesses guesses = new CsvGuesses(records, file.options());
            return Optional.of(guesses)
                    .filter(any -> records.scanner().quoting().equals(quoting));
        } catch (ForebayException forTheSinglePassToJudge) {
            return Optional.empty();
        } finally {
            passes.forEach(Contents::close);
        }
    }

    private Contents open(byte[] head, long from, long to) {
        try {
            InputStream all = Files.newInputStream(path);
            all.skipNBytes(from);
            InputStream rows = BoundedInputStream.builder()
                    .setInputStream(all)
                    .setMaxCount(to - from)
                    .get();
            return new Contents(
                    new SequenceInputStream(new ByteArrayInputStream(head), rows), file.name(), Long.MAX_VALUE);
        } catch (IOException failure) {
            throw Refusals.unreadable(file.name(), failure);
        }
    }

    /** Negative if that is far off, or if the text has zero bytes, as UTF-16 does. */
    private long afterLines(long from, long lines) throws IOException {
        String text = new String(bytesAt(from, SEARCH_BYTES), ISO_8859_1);
        Matcher ends = LINE_END.matcher(text);
        for (long line = 0; line < lines; line++) {
            if (!ends.find()) {
                return -1;
            }
        }
        return text.indexOf('\0') < 0 ? from + ends.end() : -1;
    }

    private byte[] bytesAt(long from, int count) throws IOException {
        try (InputStream bytes = Files.newInputStream(path)) {
            bytes.skipNBytes(from);
            return bytes.readNBytes(count);
        }
    }
}
