package dev.forebay.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.cluster.owner.GroupOwner;
import dev.forebay.cluster.owner.Handoffs;
import dev.forebay.disk.LocalDisk;
import dev.forebay.log.Journal;
import dev.forebay.log.WriteAheadLog;
import dev.forebay.master.state.GroupDecisions;
import dev.forebay.master.state.MasterLog;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableId;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeposedOwnerTest {
    @TempDir
    Path folder;

    /** Its successor could remember a write as stored that the handover lacks, and drop the repeat of it. */
    @Test
    void handsNoTableOver() {
        TableId table;
        try (SimulatedNode node = new SimulatedNode(folder, 1, SimulatedNode.ROOMY)) {
            table = node.create("t", "(id INT)").id();
        }
        Parts parts = new Parts();
        try {
            AtomicBoolean deposed = new AtomicBoolean();
            GroupOwner owner = openOwner(parts, deposed);

            deposed.set(true);
            assertThatThrownBy(() -> owner.tables().transfers().release(table, 7))
                    .isInstanceOf(ForebayException.class)
                    .hasMessage("Another node leads");

            deposed.set(false);
            assertThat(owner.tables().transfers().release(table, 8).image().arrival())
                    .isEqualTo(8);
        } finally {
            parts.close();
        }
    }

    private GroupOwner openOwner(Parts parts, AtomicBoolean deposed) {
        NodeSettings settings = new NodeSettings(
                folder, folder.resolve("warehouse"), NodeSettings.MIN_MEMORY_BYTES, Duration.ofMinutes(1));
        Groundwork ground = new Groundwork(settings, new LocalDisk(), Clock.systemUTC(), SimulatedNode.ROOMY, parts);
        GroupOwner owner = new GroupOwner(
                GroupDecisions.alone(parts.own(MasterLog.in(ground.disk, folder.resolve("master")))),
                new Deposable(SingleParts.tableJournal(ground.disk, folder), deposed),
                ground.lake,
                Handoffs.NOWHERE,
                ground.means("local", folder));
        parts.own(() -> owner.close(new ForebayException(ErrorCode.UNAVAILABLE, "The test is over")));
        return owner;
    }

    private record Deposable(Journal real, AtomicBoolean deposed) implements Journal {
        @Override
        public long term() {
            return real.term();
        }

        @Override
        public Optional<byte[]> checkpoint() {
            return real.checkpoint();
        }

        @Override
        public WriteAheadLog open(WriteAheadLog.Replay replay) {
            return real.open(replay);
        }

        @Override
        public void saveCheckpoint(long index, byte[] state) {
            real.saveCheckpoint(index, state);
        }

        @Override
        public void confirm() {
            if (deposed.get()) {
                throw new ForebayException(ErrorCode.NOT_OWNER, "Another node leads");
            }
        }
    }
}
