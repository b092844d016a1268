package dev.forebay.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Tests that run on each version of Flink. They share one Flink and one server, and keep apart by their tables' names. */
interface FlinkCases {
    FlinkProcess flink();

    Server server();

    default void assertRows(String query, String... expected) {
        assertThat(flink().sql(query)).containsExactlyInAnyOrder(expected);
    }

    default void assertRefused(String statement, String reason) {
        assertThatThrownBy(() -> flink().sql(statement)).hasMessageContaining(reason);
    }
}
