package dev.forebay.lake.read;

import dev.forebay.disk.DiskFile;
import dev.forebay.lake.DataFile;
import dev.forebay.lake.index.RowRange;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.storage.Envelopes;
import dev.forebay.lake.storage.Fetches;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.plan.FileRange;
import dev.forebay.model.plan.StoredFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

/** Divides base files at their row groups. A file's footer is read once, when it first needs dividing. */
public final class RowGroups {
    private static final int TRAILER_BYTES = 8;

    private final TableContext context;
    /** A file's entry goes once no state of the table holds the file. */
    private final Map<DataFile, List<Start>> starts = Collections.synchronizedMap(new WeakHashMap<>());

    private record Start(long position, long row) {}

    public RowGroups(TableContext context) {
        this.context = context;
    }

    /** Reads the footers that {@link #divide} will need, several at a time. */
    void load(List<DataFile> files, long splitBytes) throws IOException {
        Fetches.each(
                files.stream()
                        .filter(file -> file.bytes() > splitBytes && !starts.containsKey(file))
                        .toList(),
                this::startsOf);
    }

    /** Into parts of about the same size, which is at most {@code splitBytes} as far as the row groups allow. */
    List<FileRange> divide(DataFile file, StoredFile stored, long splitBytes) throws IOException {
        if (file.bytes() <= splitBytes) {
            return List.of(FileRange.whole(stored));
        }
        long partBytes = file.bytes() / ((file.bytes() - 1) / splitBytes + 1);
        List<FileRange> parts = new ArrayList<>();
        Start from = new Start(0, 0);
        for (Start next : startsOf(file)) {
            if (next.position / partBytes > from.position / partBytes
                    && next.row > from.row
                    && next.row < file.rows()) {
                parts.add(range(stored, from, next));
                from = next;
            }
        }
        parts.add(range(stored, from, new Start(file.bytes(), file.rows())));
        return parts;
    }

    /** The row groups that hold any of these rows. Neighbours make one part, up to {@code splitBytes}. */
    List<FileRange> holding(DataFile file, StoredFile stored, List<RowRange> rows, long splitBytes) throws IOException {
        List<Start> bounds = new ArrayList<>(List.of(new Start(0, 0)));
        startsOf(file).stream()
                .filter(start -> start.row > 0 && start.row < file.rows())
                .forEach(bounds::add);
        bounds.add(new Start(file.bytes(), file.rows()));
        List<FileRange> parts = new ArrayList<>();
        Start open = null;
        for (int i = 1; i < bounds.size(); i++) {
            Start from = bounds.get(i - 1);
            Start to = bounds.get(i);
            if (rows.stream().noneMatch(some -> some.from() < to.row && some.to() > from.row)) {
                open = null;
            } else if (open != null && to.position - open.position <= splitBytes) {
                parts.set(parts.size() - 1, range(stored, open, to));
            } else {
                open = from;
                parts.add(range(stored, from, to));
            }
        }
        return parts;
    }

    private static FileRange range(StoredFile file, Start from, Start to) {
        return new FileRange(file, from.position, to.position - from.position, from.row, to.row - from.row);
    }

    private List<Start> startsOf(DataFile file) throws IOException {
        List<Start> known = starts.get(file);
        if (known != null) {
            return known;
        }
        List<Start> found = new ArrayList<>();
        long row = 0;
        for (RowGroup group : readFooter(context.folder().of(file), file.bytes())) {
            ColumnMetaData first = group.getColumns().get(0).getMeta_data();
            long dictionary = first.getDictionary_page_offset();
            found.add(new Start(dictionary > 0 ? dictionary : first.getData_page_offset(), row));
            row += group.getNum_rows();
        }
        starts.put(file, found);
        return found;
    }

    private List<RowGroup> readFooter(Path path, long bytes) throws IOException {
        try (DiskFile file = context.files().disk().openToRead(path)) {
            long end = bytes - TRAILER_BYTES;
            int length = Envelopes.read(file, end, Integer.BYTES)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .getInt();
            if (length < 0 || length > end) {
                throw new ForebayException(ErrorCode.CORRUPT_DATA, "The file " + path + " is damaged");
            }
            return Util.readFileMetaData(new ByteArrayInputStream(
                            Envelopes.read(file, end - length, length).array()))
                    .getRow_groups();
        }
    }
}
