package dev.forebay.master.consumers;

import dev.forebay.model.consumers.CommittedOffset;
import dev.forebay.model.consumers.TableShard;
import dev.forebay.model.table.TableId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;

/** The committed offsets of all groups. */
final class OffsetBook {
    private final Map<String, Map<TableShard, CommittedOffset>> byGroup = new HashMap<>();
    private final Map<TableId, Long> versions = new HashMap<>();
    private final Tally tally = new Tally();

    Tally tally() {
        return tally;
    }

    /** Sorted. */
    Map<TableShard, CommittedOffset> of(String group) {
        return byGroup.getOrDefault(group, Map.of());
    }

    long versionOf(TableId table) {
        return versions.getOrDefault(table, 0L);
    }

    void put(String group, CommittedOffset offset) {
        CommittedOffset old = byGroup.computeIfAbsent(group, name -> new TreeMap<>())
                .put(offset.next().place(), offset);
        tally.add(offset.next());
        if (old != null) {
            tally.remove(old.next());
        }
        // An idle consumer commits the same offsets again and again, which gives a standby nothing to copy.
        if (old == null || !old.next().equals(offset.next())) {
            versions.merge(offset.next().table(), 1L, Long::sum);
        }
    }

    void remove(String group, Predicate<TableShard> unwanted) {
        for (CommittedOffset offset : List.copyOf(of(group).values())) {
            if (unwanted.test(offset.next().place())) {
                of(group).remove(offset.next().place());
                tally.remove(offset.next());
                versions.merge(offset.next().table(), 1L, Long::sum);
            }
        }
        byGroup.remove(group, Map.of());
    }

    void forget(TableId table) {
        if (versions.containsKey(table)) {
            List.copyOf(byGroup.keySet())
                    .forEach(group -> remove(group, shard -> shard.table().equals(table)));
            versions.remove(table);
        }
    }

    void replace(TableOffsets offsets) {
        forget(offsets.table());
        offsets.byGroup().forEach((group, own) -> own.forEach(offset -> put(group, offset)));
        versions.put(offsets.table(), offsets.version());
    }

    /** Of every table that has had any. */
    List<TableOffsets> byTable() {
        Map<TableId, Map<String, List<CommittedOffset>>> tables = new HashMap<>();
        byGroup.forEach((group, offsets) ->
                offsets.forEach((shard, offset) -> tables.computeIfAbsent(shard.table(), table -> new TreeMap<>())
                        .computeIfAbsent(group, name -> new ArrayList<>())
                        .add(offset)));
        return versions.keySet().stream()
                .sorted(Comparator.comparingLong(TableId::value))
                .map(table -> new TableOffsets(table, versionOf(table), tables.getOrDefault(table, Map.of())))
                .toList();
    }
}
