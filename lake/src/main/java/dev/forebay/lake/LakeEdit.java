package dev.forebay.lake;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a change does to a table's files, apart from the rows that a flush writes. It takes effect for Forebay's readers
 * through a marker in the write-ahead log, which carries it, and reaches Hudi with the flush that passes the marker.
 *
 * @param number the marker's index in the log, so it rises; 0 until it is logged
 * @param forgottenPartitions of a keyed table, by path: every change in them before the marker is void
 * @param removedFiles of an append table: base files whose groups go
 * @param addedFiles of an append table: staged files of ours, or another writer's, that join the table. Of a keyed
 *     table: another writer's files, which Forebay never scans, since it flushes their changes itself.
 * @param outsideInstant the other writer's instant that this takes in
 */
public record LakeEdit(
        long number,
        Set<String> forgottenPartitions,
        List<DataFile> removedFiles,
        List<DataFile> addedFiles,
        @Nullable String outsideInstant) {
    public LakeEdit {
        forgottenPartitions = Set.copyOf(forgottenPartitions);
        removedFiles = List.copyOf(removedFiles);
        addedFiles = List.copyOf(addedFiles);
    }

    public static LakeEdit forgetting(Set<String> partitions) {
        return new LakeEdit(0, partitions, List.of(), List.of(), null);
    }

    public LakeEdit numbered(long index) {
        return new LakeEdit(index, forgottenPartitions, removedFiles, addedFiles, outsideInstant);
    }

    public byte[] encode() {
        return LakeJson.write(this);
    }

    public static LakeEdit decode(byte[] bytes) {
        return LakeJson.read(bytes, LakeEdit.class);
    }
}
