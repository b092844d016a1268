package dev.forebay.disk;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * A small file that is replaced whole and verified when read: magic, format version, kind, payload, and a CRC32C of
 * all those. Every failure is a {@link ForebayException} that names the file.
 */
public final class CheckedFile {
    private static final int MAGIC = 0x46424346; // FBCF
    private static final int FIXED_BYTES = 4 * Integer.BYTES;

    private CheckedFile() {}

    /**
     * Atomic, and durable on return. After a failure the file is the old one or the new one.
     *
     * @param kind what the file is, in words for messages, such as "master checkpoint"
     */
    public static void write(Disk disk, Path file, String kind, int version, byte[] payload) {
        byte[] kindBytes = kind.getBytes(UTF_8);
        ByteBuffer bytes = ByteBuffer.allocate(FIXED_BYTES + kindBytes.length + payload.length);
        bytes.putInt(MAGIC)
                .putInt(version)
                .putInt(kindBytes.length)
                .put(kindBytes)
                .put(payload);
        bytes.putInt(checksum(bytes.array())).flip();
        try {
            disk.replace(file, open -> open.write(0, bytes));
        } catch (IOException e) {
            throw DiskErrors.describe("write the " + kind, file, e);
        }
    }

    /** The payload, or empty if there is no such file. What it gives is durable. */
    public static Optional<byte[]> read(Disk disk, Path file, String kind, int version) {
        try (DiskFile open = disk.openToRead(file)) {
            long size = open.size();
            if (size < FIXED_BYTES || size >= Integer.MAX_VALUE) {
                throw damaged(file, kind, "it has " + size + " bytes");
            }
            ByteBuffer bytes = ByteBuffer.allocate((int) size);
            open.read(0, bytes);
            byte[] payload = verify(bytes.array(), file, kind, version);
            // Its writer may have been killed between the rename and the sync of the folder.
            disk.syncFolder(AtomicFile.folderOf(file));
            return Optional.of(payload);
        } catch (NoSuchFileException missing) {
            return Optional.empty();
        } catch (IOException e) {
            throw DiskErrors.describe("read the " + kind, file, e);
        }
    }

    private static byte[] verify(byte[] wholeFile, Path file, String kind, int version) {
        ByteBuffer bytes = ByteBuffer.wrap(wholeFile);
        int end = bytes.limit() - Integer.BYTES;
        if (bytes.getInt() != MAGIC) {
            throw damaged(file, kind, "it does not start as a file of Forebay's does");
        }
        if (bytes.getInt(end) != checksum(wholeFile)) {
            throw damaged(file, kind, "its checksum does not match");
        }
        int foundVersion = bytes.getInt();
        byte[] kindBytes = new byte[bytes.getInt()];
        bytes.get(kindBytes);
        String foundKind = new String(kindBytes, UTF_8);
        if (!foundKind.equals(kind)) {
            throw damaged(file, kind, "it holds a " + foundKind);
        }
        if (foundVersion != version) {
            throw DiskErrors.otherVersion(kind, file, foundVersion, version);
        }
        return Arrays.copyOfRange(wholeFile, bytes.position(), end);
    }

    private static int checksum(byte[] wholeFile) {
        CRC32C crc = new CRC32C();
        crc.update(wholeFile, 0, wholeFile.length - Integer.BYTES);
        return (int) crc.getValue();
    }

    private static ForebayException damaged(Path file, String kind, String why) {
        return new ForebayException(
                ErrorCode.CORRUPT_DATA,
                "The %s %s is damaged: %s. Restore the data folder from a backup".formatted(kind, file, why));
    }
}
