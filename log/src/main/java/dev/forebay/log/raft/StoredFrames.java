package dev.forebay.log.raft;

import dev.forebay.disk.DiskFile;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.jspecify.annotations.Nullable;

/**
 * Reads committed frames straight from Ratis's files, so that a read costs what it reads and takes no heap. No file
 * is held open, since that would keep the bytes of one that is cut.
 */
final class StoredFrames {
    private final ReplicaFolder folder;
    private final RaftLog log;
    /** By first index. Guarded by this. */
    private NavigableMap<Long, Contents> files = new TreeMap<>();

    /** The frame in one Raft entry. It has no bytes if the entry is Ratis's own. */
    record Stored(long index, int bytes, @Nullable Path file, int position) {}

    /** Where the frames of one file lie, as far as they were asked for. */
    private static final class Contents {
        private SegmentFile file;
        private int[] positionsAndSizes = new int[16];
        private int count;
        private int end = SegmentFile.HEADER_BYTES;

        Contents(SegmentFile file) {
            this.file = file;
        }

        void add(SegmentFile.Head head) {
            if (2 * count == positionsAndSizes.length) {
                positionsAndSizes = Arrays.copyOf(positionsAndSizes, 4 * count);
            }
            positionsAndSizes[2 * count] = end + head.frameOffset();
            positionsAndSizes[2 * count + 1] = head.frameBytes();
            count++;
            end += head.bytes();
        }
    }

    StoredFrames(ReplicaFolder folder, RaftLog log) {
        this.folder = folder;
        this.log = log;
    }

    Stored find(long index) throws IOException {
        Stored stored = inFile(index);
        return stored != null ? stored : new Stored(index, fromRatis(index).remaining(), null, 0);
    }

    void read(Stored frame, int offset, ByteBuffer into) throws IOException {
        if (frame.file() == null) {
            into.put(fromRatis(frame.index()).slice(offset, into.remaining()));
            return;
        }
        try (DiskFile file = folder.disk().openToRead(frame.file())) {
            file.read(frame.position() + (long) offset, into);
        } catch (NoSuchFileException renamedOrCut) {
            listFiles();
            read(find(frame.index()), offset, into);
        }
    }

    /** Null for an entry that the followers have committed before this disk got it, and for one that was cut. */
    private synchronized @Nullable Stored inFile(long index) throws IOException {
        if (index > log.getFlushIndex()) {
            return null;
        }
        Stored stored = inListedFile(index);
        if (stored == null) {
            listFiles();
            stored = inListedFile(index);
        }
        return stored;
    }

    private @Nullable Stored inListedFile(long index) throws IOException {
        Map.Entry<Long, Contents> holder = files.floorEntry(index);
        if (holder == null) {
            return null;
        }
        Contents contents = holder.getValue();
        int ordinal = Math.toIntExact(index - holder.getKey());
        if (ordinal >= contents.count) {
            scan(contents, index);
        }
        int[] places = contents.positionsAndSizes;
        return ordinal >= contents.count
                ? null
                : new Stored(index, places[2 * ordinal + 1], contents.file.path(), places[2 * ordinal]);
    }

    private void scan(Contents contents, long throughIndex) throws IOException {
        try (DiskFile file = folder.disk().openToRead(contents.file.path())) {
            long size = file.size();
            for (long index = contents.file.firstIndex() + contents.count; index <= throughIndex; index++) {
                byte[] bytes = new byte[(int) Math.min(SegmentFile.HEAD_BYTES, Math.max(0, size - contents.end))];
                file.read(contents.end, ByteBuffer.wrap(bytes));
                TermIndex expected = log.getTermIndex(index);
                Optional<SegmentFile.Head> head = SegmentFile.Head.parse(bytes, 0)
                        .filter(found ->
                                TermIndex.valueOf(found.term(), found.index()).equals(expected));
                if (head.isEmpty()) {
                    return;
                }
                contents.add(head.get());
            }
        } catch (NoSuchFileException | EOFException closedMeanwhile) {
            // The caller lists the files again.
        }
    }

    private synchronized void listFiles() throws IOException {
        NavigableMap<Long, Contents> listed = new TreeMap<>();
        for (SegmentFile file : SegmentFile.list(folder.disk(), folder.segments())) {
            Contents contents = files.getOrDefault(file.firstIndex(), new Contents(file));
            contents.file = file;
            listed.put(file.firstIndex(), contents);
        }
        files = listed;
    }

    private ByteBuffer fromRatis(long index) throws IOException {
        LogEntryProto entry = log.get(index);
        if (entry == null) {
            throw new ForebayException(
                    ErrorCode.NOT_FOUND, "Entry %d of the log in %s was discarded".formatted(index, folder.root()));
        }
        return entry.getStateMachineLogEntry()
                .getLogData()
                .asReadOnlyByteBuffer()
                .slice();
    }
}
