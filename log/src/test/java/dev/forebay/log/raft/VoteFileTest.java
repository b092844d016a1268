package dev.forebay.log.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.storage.RaftStorageMetadata;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VoteFileTest {
    @Test
    void aVoteThatDoesNotFitLeavesTheLastOne(@TempDir Path folder) throws IOException {
        FailingDisk disk = new FailingDisk();
        Path file = folder.resolve("raft-meta");
        List<IOException> heard = new ArrayList<>();
        VoteFile votes = new VoteFile(disk, file, RaftStorageMetadata.getDefault(), heard::add);
        votes.persist(RaftStorageMetadata.valueOf(3, RaftPeerId.valueOf("a")));

        disk.full = true;
        assertThatThrownBy(() -> votes.persist(RaftStorageMetadata.valueOf(4, RaftPeerId.valueOf("b"))))
                .hasMessageContaining("No space");

        assertThat(heard).hasSize(1);
        assertThat(file).hasContent("term=3\nvotedFor=a\n");
        assertThat(votes.getMetadata().getTerm()).isEqualTo(3);
    }
}
