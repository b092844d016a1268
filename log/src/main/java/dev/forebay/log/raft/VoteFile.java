package dev.forebay.log.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.forebay.disk.Disk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.apache.ratis.server.storage.RaftStorageMetadata;
import org.apache.ratis.server.storage.RaftStorageMetadataFile;

/**
 * A replica's term and vote, in Ratis's own format. Ratis's writer puts its file in place even if writing it failed, so
 * a full disk would leave an empty one, and the replica could never be opened again.
 */
final class VoteFile implements RaftStorageMetadataFile {
    private final Disk disk;
    private final Path file;
    private final Consumer<IOException> onFailure;
    private RaftStorageMetadata stored;

    /** @param onFailure hears of a vote that was not stored, which Ratis would tell nobody */
    VoteFile(Disk disk, Path file, RaftStorageMetadata stored, Consumer<IOException> onFailure) {
        this.onFailure = onFailure;
        this.disk = disk;
        this.file = file;
        this.stored = stored;
    }

    @Override
    public synchronized RaftStorageMetadata getMetadata() {
        return stored;
    }

    @Override
    public synchronized void persist(RaftStorageMetadata next) throws IOException {
        if (!next.equals(stored)) {
            String text = "term=" + next.getTerm() + "\nvotedFor=" + next.getVotedFor() + "\n";
            try {
                disk.replace(file, opened -> opened.write(0, UTF_8.encode(text)));
            } catch (IOException e) {
                onFailure.accept(e);
                throw e;
            }
            stored = next;
        }
    }
}
