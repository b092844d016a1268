package dev.forebay.faults.clients;

import dev.forebay.client.ForebayClient;
import dev.forebay.faults.history.Table;
import dev.forebay.faults.processes.HttpApi;
import dev.forebay.faults.processes.NodeProcess;
import dev.forebay.faults.processes.Waiting;
import java.time.Duration;
import java.util.List;
import java.util.Random;

/**
 * What one client's thread works with.
 *
 * @param node where its requests go first
 * @param clients one for each node, shared among the sessions
 */
record Session(
        List<NodeProcess> nodes,
        NodeProcess node,
        List<ForebayClient> clients,
        Recorder recorder,
        Entries entries,
        Random random) {
    /** Short, so that a paused node collects requests that began after others had replaced it. */
    private static final Duration PATIENCE = Duration.ofSeconds(4);

    ForebayClient client() {
        return clients.get(node.index());
    }

    HttpApi http() {
        return node.http(PATIENCE);
    }

    /** For what takes seconds on a busy machine, where giving up and asking again would only add to the work. */
    HttpApi patientHttp() {
        return node.http(Waiting.LIMIT.dividedBy(4));
    }

    HttpApi httpOfAnyNode() {
        return anyOf(nodes).http(PATIENCE);
    }

    <T> T anyOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** One of the tables that are written outside transactions. */
    Table plainTable() {
        return random.nextBoolean() ? Table.EVENTS : Table.REGISTERS;
    }
}
