package dev.forebay.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.bench.measure.Settings;
import dev.forebay.bench.soak.Soak;
import dev.forebay.bench.table.BulkTable;
import dev.forebay.bench.table.FlussTable;
import dev.forebay.bench.table.ForebayTable;
import dev.forebay.bench.table.HudiTable;
import dev.forebay.bench.table.KafkaTopic;
import dev.forebay.bench.table.LiveTable;
import dev.forebay.bench.table.PaimonTable;
import dev.forebay.bench.trial.AgeingTrial;
import dev.forebay.bench.trial.AppendTrial;
import dev.forebay.bench.trial.BackfillTrial;
import dev.forebay.bench.trial.CaptureTrial;
import dev.forebay.bench.trial.ChangelogTrial;
import dev.forebay.bench.trial.CompactionTrial;
import dev.forebay.bench.trial.CsvLoadTrial;
import dev.forebay.bench.trial.DashboardTrial;
import dev.forebay.bench.trial.FootprintTrial;
import dev.forebay.bench.trial.GroupByTrial;
import dev.forebay.bench.trial.IdleTablesTrial;
import dev.forebay.bench.trial.IndexTrial;
import dev.forebay.bench.trial.LatencyTrial;
import dev.forebay.bench.trial.LiveQueryTrial;
import dev.forebay.bench.trial.LookUpTrial;
import dev.forebay.bench.trial.MachineTrial;
import dev.forebay.bench.trial.MemoryTrial;
import dev.forebay.bench.trial.PauseTrial;
import dev.forebay.bench.trial.ReplicationTrial;
import dev.forebay.bench.trial.ScaleTrial;
import dev.forebay.bench.trial.SingleRowTrial;
import dev.forebay.bench.trial.SparkTrial;
import dev.forebay.bench.trial.StartTrial;
import dev.forebay.bench.trial.TpchTrial;
import dev.forebay.bench.trial.UpsertTrial;
import dev.forebay.bench.trial.ViewTrial;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** One side of a workload. It runs in a JVM of its own, checks its rows, and leaves its figures in a file. */
enum Trial {
    FOREBAY_UPSERT(on(ForebayTable.keyed(""), UpsertTrial::run)),
    FLUSS_UPSERT(on(FlussTable.keyed("WAL"), UpsertTrial::run)),
    PAIMON_UPSERT(on(PaimonTable::new, UpsertTrial::run)),
    HUDI_UPSERT(on(HudiTable::new, UpsertTrial::run)),
    FOREBAY_CHANGELOG(on(ForebayTable.keyed(", 'changelog' = 'full'"), ChangelogTrial::run)),
    FLUSS_CHANGELOG(on(FlussTable.keyed("FULL"), ChangelogTrial::run)),
    FOREBAY_APPEND(on(ForebayTable.appending(), AppendTrial::run)),
    KAFKA_PORT_APPEND(on(KafkaTopic.onForebay(), AppendTrial::run)),
    UNSYNCED_KAFKA_APPEND(on(KafkaTopic.unsynced(), AppendTrial::run)),
    SYNCING_KAFKA_APPEND(on(KafkaTopic.syncing(), AppendTrial::run)),
    FLUSS_APPEND(on(FlussTable.appending(), AppendTrial::run)),
    FOREBAY_SINGLE_ROWS(on(ForebayTable.appending(), SingleRowTrial::run)),
    KAFKA_SINGLE_ROWS(on(KafkaTopic.syncing(), SingleRowTrial::run)),
    FOREBAY_LATENCY(paced(ForebayTable.keyed(", 'flush.interval' = '5s'"), 50_000)),
    FOREBAY_TAIL(paced(ForebayTable.appending(), 100_000)),
    KAFKA_TAIL(paced(KafkaTopic.unsynced(), 100_000)),
    FLUSS_TAIL(paced(FlussTable.appending(), 100_000)),
    FOREBAY_FOOTPRINT((settings, folder) -> FootprintTrial.run(settings, folder, ForebayTable.appending())),
    KAFKA_FOOTPRINT((settings, folder) -> FootprintTrial.run(settings, folder, KafkaTopic.unsynced())),
    FLUSS_FOOTPRINT((settings, folder) -> FootprintTrial.run(settings, folder, FlussTable.appending())),
    FOREBAY_LIVE_QUERIES(on(ForebayTable.keyed(""), LiveQueryTrial::runOnForebay)),
    CLICKHOUSE_LIVE_QUERIES(LiveQueryTrial::runOnClickHouse),
    MACHINE(MachineTrial::run),
    TPCH(TpchTrial::run),
    SCALE_BASE(grown(1, 1, 1, 1)),
    SCALE_ROWS(grown(10, 1, 1, 1)),
    SCALE_KEYS(grown(1, 10, 1, 1)),
    SCALE_PARTITIONS(grown(1, 1, 10, 1)),
    SCALE_TABLES(grown(1, 1, 1, 10)),
    SCALE_ALL(grown(10, 10, 10, 10)),
    GROUP_BY(GroupByTrial::run),
    CSV_LOAD(CsvLoadTrial::run),
    CAPTURE(CaptureTrial::run),
    FOREBAY_INDEX(IndexTrial::run),
    FOREBAY_DASHBOARDS(DashboardTrial::run),
    VIEWS_OF_LARGE_TABLE((settings, folder) -> ViewTrial.run(settings, folder, 2 * settings.keys())),
    VIEWS_OF_SMALL_TABLE((settings, folder) -> ViewTrial.run(settings, folder, settings.keys() / 5)),
    FOREBAY_START_EMPTY(StartTrial::runOnEmptyData),
    FOREBAY_START_USED(StartTrial::runOnUsedData),
    FOREBAY_MEMORY(MemoryTrial::run),
    BACKFILL_OF_SAME_TABLE(BackfillTrial::runOnOneTable),
    BACKFILL_OF_OTHER_TABLE(BackfillTrial::runOnTwoTables),
    FOREBAY_COMPACTION(CompactionTrial::runOnForebay),
    HUDI_COMPACTION(CompactionTrial::runOnHudi),
    FOREBAY_AGEING(AgeingTrial::run),
    IDLE_TABLES_ON_ONE_NODE((settings, folder) -> IdleTablesTrial.run(settings, folder, 1)),
    IDLE_TABLES_ON_THREE_NODES((settings, folder) -> IdleTablesTrial.run(settings, folder, 3)),
    FOREBAY_FAILOVER(PauseTrial::runWithKills),
    FOREBAY_MOVE(PauseTrial::runWithMoves),
    UPSERT_ON_ONE_NODE((settings, folder) -> ReplicationTrial.run(settings, folder, 1)),
    UPSERT_ON_THREE_NODES((settings, folder) -> ReplicationTrial.run(settings, folder, 3)),
    LOOK_UPS_ON_FLUSS(on(FlussTable.keyed("WAL"), LookUpTrial::runOnFluss)),
    LOOK_UPS_ON_FOREBAY(LookUpTrial::runOnForebay),
    LOOK_UPS_ON_REDIS(LookUpTrial::runOnRedis),
    SOAK_OF_ONE_NODE((settings, folder) -> Soak.run(settings, folder, 1)),
    SOAK_OF_THREE_NODES((settings, folder) -> Soak.run(settings, folder, 3)),
    SPARK_SCANS(SparkTrial::runScans),
    SPARK_MERGED_SCANS(SparkTrial::runMergedScans),
    SPARK_WRITES(SparkTrial::runWrites);

    private interface Body {
        ObjectNode run(Settings settings, Path folder) throws Exception;
    }

    private interface OnTable<T> {
        ObjectNode run(Settings settings, T table) throws Exception;
    }

    private final Body body;

    Trial(Body body) {
        this.body = body;
    }

    /** Takes the trial's name, an empty folder, and the settings. */
    public static void main(String[] arguments) {
        Trial trial = valueOf(arguments[0]);
        Path folder = Path.of(arguments[1]);
        Settings settings = Settings.fromArguments(List.of(arguments).subList(2, arguments.length));
        try {
            Files.writeString(
                    trial.figuresIn(folder), trial.body.run(settings, folder).toString());
        } catch (Exception failure) {
            failure.printStackTrace();
            ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
            System.exit(1);
        }
        // A peer's client may have left threads behind.
        System.exit(0);
    }

    Path figuresIn(Path folder) {
        return folder.resolve(this + ".json");
    }

    /** Hudi and Paimon hold rows on the heap, so they get a large one and the collector with the best throughput. */
    List<String> jvmFlags() {
        return this == HUDI_UPSERT || this == PAIMON_UPSERT || this == HUDI_COMPACTION
                ? List.of(
                        "-Xms1g",
                        "-Xmx3g",
                        "-XX:+UseParallelGC",
                        "-Djol.skipHotspotSAAttach=true",
                        "-Djol.skipDynamicAttach=true")
                : List.of("-Xmx2g", "-Xmn64m", "-XX:+UseSerialGC");
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static <T extends BulkTable> Body on(BulkTable.Opener<T> opener, OnTable<? super T> trial) {
        return (settings, folder) -> {
            try (T table = opener.open(settings, folder)) {
                return trial.run(settings, table);
            }
        };
    }

    private static Body paced(BulkTable.Opener<? extends LiveTable> opener, int rowsPerSecond) {
        return on(opener, (settings, table) -> LatencyTrial.run(settings, table, rowsPerSecond));
    }

    private static Body grown(int rows, int keys, int partitions, int tables) {
        return (settings, folder) ->
                ScaleTrial.run(settings, folder, new ScaleTrial.Growth(rows, keys, partitions, tables));
    }
}
