package dev.forebay.log;

import dev.forebay.disk.Disk;
import dev.forebay.disk.DiskErrors;
import dev.forebay.disk.DiskFile;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.CRC32C;

/** Reads one file of the log from its start, as far as it is intact. It changes nothing. */
final class LogFileScan {
    private static final int SEARCH_BYTES = 1 << 20;

    private final DiskFile file;
    private final Path path;
    private final long firstIndex;
    private final long size;
    private ByteBuffer buffer = ByteBuffer.allocate(0);

    /**
     * The intact part of a file.
     *
     * @param lastGroup where the last intact group starts
     * @param end where it ends
     * @param mark what follows it, if that is a mark
     */
    record Extent(
            Path path,
            long firstIndex,
            long nextIndex,
            long lastGroup,
            long end,
            long size,
            Optional<GroupHeader.Kind> mark) {}

    private LogFileScan(DiskFile file, Path path) throws IOException {
        this.file = file;
        this.path = path;
        this.firstIndex = LogFile.firstIndexOf(path).orElseThrow();
        this.size = file.size();
    }

    /** Hands over each intact entry. Refuses a file whose rest cannot be a torn write. */
    static Extent scan(Disk disk, Path path, WriteAheadLog.Replay entries) throws IOException {
        try (DiskFile file = disk.openToRead(path)) {
            return new LogFileScan(file, path).scan(entries);
        }
    }

    static ForebayException damaged(Path path, long position) {
        return new ForebayException(
                ErrorCode.CORRUPT_DATA,
                ("The log file %s is damaged at byte %d, where it holds acknowledged writes. Nothing was changed."
                                + " Restore the data folder from a backup")
                        .formatted(path, position));
    }

    private Extent scan(WriteAheadLog.Replay entries) throws IOException {
        long position = 0;
        long lastGroup = 0;
        long nextIndex = firstIndex;
        Optional<GroupHeader> header = headerAt(0);
        while (header.isPresent() && header.get().kind() == GroupHeader.Kind.ENTRIES) {
            GroupHeader group = header.get();
            long end = position + GroupHeader.BYTES + group.bodyBytes();
            if (!readGroup(group, position + GroupHeader.BYTES, entries)) {
                // Nothing is written past a group until it is synced.
                if (size > end) {
                    throw damaged(path, position);
                }
                return new Extent(path, firstIndex, nextIndex, lastGroup, position, size, Optional.empty());
            }
            nextIndex += group.entries();
            lastGroup = position;
            position = end;
            header = headerAt(position);
        }
        if (hasHeaderAfter(position)) {
            throw damaged(path, position);
        }
        return new Extent(path, firstIndex, nextIndex, lastGroup, position, size, header.map(GroupHeader::kind));
    }

    private Optional<GroupHeader> headerAt(long position) throws IOException {
        if (position + GroupHeader.BYTES > size) {
            return Optional.empty();
        }
        Optional<GroupHeader> header = GroupHeader.decode(read(position, GroupHeader.BYTES), 0, firstIndex, position);
        if (header.isPresent() && header.get().version() != GroupHeader.VERSION) {
            throw DiskErrors.otherVersion("log file", path, header.get().version(), GroupHeader.VERSION);
        }
        return header;
    }

    private boolean readGroup(GroupHeader group, long bodyStart, WriteAheadLog.Replay entries) throws IOException {
        if (bodyStart + group.bodyBytes() > size) {
            return false;
        }
        ByteBuffer body = read(bodyStart, group.bodyBytes());
        CRC32C crc = new CRC32C();
        crc.update(body.duplicate());
        if ((int) crc.getValue() != group.bodyChecksum()) {
            return false;
        }
        for (int i = 0; i < group.entries(); i++) {
            int length = body.getInt();
            int start = body.position();
            entries.entry(new LogAddress(group.firstIndex() + i, bodyStart + start), body.slice(start, length));
            body.position(start + length);
        }
        return true;
    }

    /** A later header proves that the group at {@code position} had been synced. */
    private boolean hasHeaderAfter(long position) throws IOException {
        for (long start = position + 1; start + GroupHeader.BYTES <= size; start += SEARCH_BYTES) {
            ByteBuffer bytes = read(start, (int) Math.min(SEARCH_BYTES + GroupHeader.BYTES, size - start));
            for (int offset = 0; offset + GroupHeader.BYTES <= bytes.limit(); offset++) {
                if (GroupHeader.decode(bytes, offset, firstIndex, start + offset)
                        .isPresent()) {
                    return true;
                }
            }
        }
        return false;
    }

    private ByteBuffer read(long position, int length) throws IOException {
        if (buffer.capacity() < length) {
            buffer = ByteBuffer.allocate(length);
        }
        file.read(position, buffer.clear().limit(length));
        return buffer.flip();
    }
}
