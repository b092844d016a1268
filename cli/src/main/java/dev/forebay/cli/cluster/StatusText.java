package dev.forebay.cli.cluster;

import dev.forebay.cli.terminal.DisplayText;
import dev.forebay.model.service.ClusterStatus;
import dev.forebay.model.table.Names;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A cluster's status in columns, for people. */
final class StatusText {
    private static final double MIB = 1 << 20;

    private StatusText() {}

    static String of(ClusterStatus status) {
        String title = status.id().isEmpty()
                ? "A single node"
                : "Cluster %s, %s".formatted(status.id(), status.settled() ? "settled" : "not settled");
        return DisplayText.harmless(title + "\n\n"
                + columns(
                        List.of(
                                "NODE",
                                "STATE",
                                "ZONE",
                                "ROLES",
                                "REPLICAS",
                                "TABLES",
                                "WRITES",
                                "MEMORY",
                                "READS",
                                "READERS"),
                        status.nodes().stream().map(StatusText::cells))
                + "\n"
                + columns(
                        List.of("GROUP", "OWNER", "HOME", "TABLES", "IN STEP", "REPLICAS"),
                        status.groups().stream().map(StatusText::cells))
                + status.warnings().stream()
                        .map(warning -> "Warning: " + warning + "\n")
                        .collect(Collectors.joining("", status.warnings().isEmpty() ? "" : "\n", "")));
    }

    private static List<Object> cells(ClusterStatus.NodeStatus node) {
        ClusterStatus.Load load = node.load();
        return List.of(
                node.address(),
                Names.fold(node.state().name()),
                node.zone().isEmpty() ? "-" : node.zone(),
                String.join(",", node.roles()).replace("master", node.leadsMasters() ? "master(leads)" : "master"),
                node.replicas(),
                node.tables(),
                String.format(Locale.ROOT, "%.1f MiB/s", load.writtenBytesPerSecond() / MIB),
                String.format(Locale.ROOT, "%.0f MiB", load.memoryBytes() / MIB),
                String.format(Locale.ROOT, "%.0f/s", load.readsPerSecond()),
                Math.round(load.readers()));
    }

    private static List<Object> cells(ClusterStatus.GroupStatus group) {
        return List.of(
                group.id(),
                Objects.requireNonNullElse(group.owner(), "-"),
                group.home(),
                group.tables().size(),
                group.inStep().size() + " of " + group.replicas().size(),
                String.join(",", group.replicas()));
    }

    private static String columns(List<Object> header, Stream<List<Object>> body) {
        List<List<Object>> rows = Stream.concat(Stream.of(header), body).toList();
        int[] widths = IntStream.range(0, header.size())
                .map(column -> rows.stream()
                        .mapToInt(row -> DisplayText.width(row.get(column).toString()))
                        .max()
                        .orElse(0))
                .toArray();
        StringBuilder text = new StringBuilder();
        for (List<Object> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                String cell = row.get(column).toString();
                line.append(cell).append(" ".repeat(widths[column] - DisplayText.width(cell) + 2));
            }
            text.append(line.toString().stripTrailing()).append('\n');
        }
        return text.toString();
    }
}
