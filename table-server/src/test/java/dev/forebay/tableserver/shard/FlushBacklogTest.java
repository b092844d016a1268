package dev.forebay.tableserver.shard;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FlushBacklogTest {
    private final FlushBacklog backlog = new FlushBacklog();

    @Test
    void aFlushIsPressingByWhatItHasTakenAndNotByWhatCameSince() {
        backlog.add(100, 1);
        backlog.cut();
        backlog.add(1000, 2);

        assertThat(backlog.isPressing(100)).isFalse();
        assertThat(backlog.isPressing(99)).isTrue();
    }

    @Test
    void anUrgentFlushIsPressingAtAnySize() {
        backlog.addUrgent(0);
        backlog.cut();

        assertThat(backlog.isPressing(Long.MAX_VALUE)).isTrue();
    }
}
