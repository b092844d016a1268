package dev.forebay.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** What a power cut may do to the bytes of one file: the changes since its last sync, and what they were made to. */
final class UnsyncedContent {
    private static final int[] SECTOR_BYTES = {16, 512, 4096};

    private final List<Change> changes = new ArrayList<>();
    private long syncedSize;

    /** Null while the synced bytes are still the start of the real file. */
    private byte[] syncedBytes;

    /** As on Linux, what a failed sync dropped can still be read, and no later sync stores it. */
    private boolean lostWrites;

    /** A write, or with no bytes a truncation. */
    private record Change(int position, byte[] bytes) {}

    UnsyncedContent(long size) {
        syncedSize = size;
    }

    void beforeWrite(DiskFile real, long position, byte[] bytes) throws IOException {
        if (position < syncedSize) {
            syncedBytes = synced(real);
        }
        changes.add(new Change(Math.toIntExact(position), bytes));
    }

    void beforeTruncate(DiskFile real, long size) throws IOException {
        beforeWrite(real, size, null);
    }

    void sync(DiskFile real) throws IOException {
        syncedBytes = lostWrites ? applyFirst(syncedBytes, changes.size()) : null;
        syncedSize = real.size();
        changes.clear();
    }

    void failSync(DiskFile real, Random random) throws IOException {
        syncedBytes = afterPowerCut(real, random);
        lostWrites = true;
        changes.clear();
    }

    boolean isDurable() {
        return changes.isEmpty() && !lostWrites;
    }

    byte[] afterPowerCut(DiskFile real, Random random) throws IOException {
        byte[] synced = synced(real);
        if (changes.isEmpty()) {
            return synced;
        }
        return switch (random.nextInt(4)) {
            case 0 -> synced;
            case 1 -> applyFirst(synced, changes.size());
            case 2 -> torn(synced, random);
            default -> outOfOrder(synced, random);
        };
    }

    private byte[] torn(byte[] synced, Random random) {
        int whole = random.nextInt(changes.size());
        byte[] image = applyFirst(synced, whole);
        Change last = changes.get(whole);
        return last.bytes == null
                ? image
                : apply(
                        image,
                        new Change(last.position, Arrays.copyOf(last.bytes, random.nextInt(last.bytes.length + 1))));
    }

    /** The size of some moment reached the disk, and each sector of that moment did or did not. */
    private byte[] outOfOrder(byte[] synced, Random random) {
        byte[] image = applyFirst(synced, 1 + random.nextInt(changes.size()));
        byte[] old = Arrays.copyOf(synced, image.length);
        int sector = SECTOR_BYTES[random.nextInt(SECTOR_BYTES.length)];
        for (int start = 0; start < image.length; start += sector) {
            if (random.nextInt(3) == 0) {
                System.arraycopy(old, start, image, start, Math.min(sector, image.length - start));
            }
        }
        return image;
    }

    private byte[] applyFirst(byte[] synced, int count) {
        byte[] image = synced.clone();
        for (Change change : changes.subList(0, count)) {
            image = apply(image, change);
        }
        return image;
    }

    private static byte[] apply(byte[] image, Change change) {
        if (change.bytes == null) {
            return Arrays.copyOf(image, Math.min(image.length, change.position));
        }
        int end = change.position + change.bytes.length;
        byte[] result = end > image.length ? Arrays.copyOf(image, end) : image;
        System.arraycopy(change.bytes, 0, result, change.position, change.bytes.length);
        return result;
    }

    private byte[] synced(DiskFile real) throws IOException {
        if (syncedBytes != null) {
            return syncedBytes;
        }
        ByteBuffer start = ByteBuffer.allocate(Math.toIntExact(Math.min(syncedSize, real.size())));
        real.read(0, start);
        return start.array();
    }
}
