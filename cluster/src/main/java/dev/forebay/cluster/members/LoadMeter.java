package dev.forebay.cluster.members;

import dev.forebay.cluster.owner.Owner;
import dev.forebay.model.service.ClusterStatus.Load;
import dev.forebay.model.table.TableId;
import dev.forebay.tableserver.TableLoad;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Turns the counters of this node's tables into rates. The heartbeat's thread owns it. */
final class LoadMeter {
    private static final Duration SAMPLE_EVERY = Duration.ofSeconds(2);

    private Map<Long, Reading> readingsByEpoch = Map.of();

    private record Reading(long nanos, Map<TableId, TableLoad> tables) {}

    /** Of the groups for which one is due. */
    List<MemberCalls.Sample> sample(List<Owner> owners) {
        long now = System.nanoTime();
        List<MemberCalls.Sample> samples = new ArrayList<>();
        Map<Long, Reading> readings = new HashMap<>();
        for (Owner owner : owners) {
            Reading last = readingsByEpoch.get(owner.epoch());
            if (last != null && now - last.nanos() < SAMPLE_EVERY.toNanos()) {
                readings.put(owner.epoch(), last);
                continue;
            }
            Reading next = new Reading(
                    now, owner.tables().loads().stream().collect(Collectors.toMap(TableLoad::table, load -> load)));
            readings.put(owner.epoch(), next);
            if (last != null) {
                samples.add(between(owner.group(), last, next));
            }
        }
        readingsByEpoch = readings;
        return samples;
    }

    private static MemberCalls.Sample between(int group, Reading last, Reading next) {
        double seconds = (next.nanos() - last.nanos()) / 1e9;
        Map<TableId, Load> loads = new HashMap<>();
        next.tables().forEach((table, now) -> {
            TableLoad before = last.tables().getOrDefault(table, new TableLoad(table, 0, 0, 0, 0));
            // A table that has left and come back counts from 0 again.
            Load load = new Load(
                    Math.max(0, now.writtenBytes() - before.writtenBytes()) / seconds,
                    (double) now.memoryBytes(),
                    Math.max(0, now.reads() - before.reads()) / seconds,
                    now.readers());
            if (!load.equals(Load.NONE)) {
                loads.put(table, load);
            }
        });
        return new MemberCalls.Sample(group, seconds, loads);
    }
}
