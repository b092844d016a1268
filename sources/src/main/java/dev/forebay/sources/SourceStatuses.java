package dev.forebay.sources;

import dev.forebay.master.sources.Progress;
import dev.forebay.master.sources.Source;
import dev.forebay.master.sources.SourceTable;
import dev.forebay.master.state.MasterState;
import dev.forebay.model.service.Metric;
import dev.forebay.model.service.SourceStatus;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableName;
import dev.forebay.model.value.Micros;
import dev.forebay.sources.run.Secrets;
import dev.forebay.sources.run.SourceOptions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Tells how sources are doing, from the master's state alone. */
public final class SourceStatuses {
    private SourceStatuses() {}

    static SourceStatus of(Source source) {
        Source.Lease lease = source.lease();
        return new SourceStatus(
                source.name(),
                Names.fold(source.options().getOrDefault(SourceOptions.CONNECTOR, "")),
                stateOf(source),
                new Secrets(source.options()).shownOptions(),
                Optional.ofNullable(lease.node()),
                Optional.of(source.progress().completeMicros())
                        .filter(micros -> micros != 0)
                        .map(Micros::toInstant),
                source.progress().rows(),
                Optional.ofNullable(lease.error())
                        .map(error -> new SourceStatus.Failure(Micros.toInstant(error.micros()), error.message())),
                source.progress().tables().entrySet().stream()
                        .map(table -> of(table.getKey(), table.getValue()))
                        .toList());
    }

    public static List<Metric> metrics(MasterState state) {
        List<Metric> metrics = new ArrayList<>();
        for (Source each : state.sources().all()) {
            SourceStatus source = of(each);
            Map<String, String> labels = Map.of("source", source.name());
            source.lagSeconds(Instant.now())
                    .ifPresent(lag -> metrics.add(new Metric(
                            "forebay_source_lag_seconds",
                            "Since the time until which a source is complete",
                            labels,
                            lag)));
            metrics.add(new Metric(
                    "forebay_source_rows_total", "Rows that a source has stored", labels, (double) source.rows()));
            metrics.add(new Metric(
                    "forebay_source_failing",
                    "1 while a source is retrying or stopped",
                    labels,
                    each.lease().failing() ? 1 : 0));
            metrics.add(new Metric(
                    "forebay_source_paused_tables", "Tables that a source cannot follow", labels, (double)
                            source.tables().stream()
                                    .filter(table -> table.state() == SourceStatus.State.PAUSED)
                                    .count()));
        }
        return metrics;
    }

    private static SourceStatus.State stateOf(Source source) {
        if (source.paused()) {
            return source.lease().failing() ? SourceStatus.State.STOPPED : SourceStatus.State.PAUSED;
        } else if (source.lease().failing()) {
            return SourceStatus.State.RETRYING;
        } else if (source.lease().node() == null || source.progress().equals(Progress.NONE)) {
            return SourceStatus.State.STARTING;
        }
        return source.progress().tables().values().stream()
                        .anyMatch(table -> table.phase() == SourceTable.Phase.COPYING)
                ? SourceStatus.State.COPYING
                : SourceStatus.State.RUNNING;
    }

    private static SourceStatus.Table of(String name, SourceTable table) {
        return new SourceStatus.Table(
                name,
                TableName.parse(table.mirror()),
                switch (table.phase()) {
                    case COPYING -> SourceStatus.State.COPYING;
                    case LIVE -> SourceStatus.State.RUNNING;
                    case PAUSED, GONE -> SourceStatus.State.PAUSED;
                },
                Micros.toInstant(table.sinceMicros()),
                Optional.of(table.note()).filter(note -> !note.isEmpty()));
    }
}
