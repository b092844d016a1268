package dev.forebay.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** One side of a workload. It runs in a JVM of its own, checks its rows, and leaves its figures in a file. */
enum Trial {
    FOREBAY_UPSERT(UpsertTrial::run),
    HUDI_UPSERT(HudiUpsertTrial::run),
    FOREBAY_LATENCY(LatencyTrial::run),
    FOREBAY_GROUP_BY(GroupByTrial::runOnForebay),
    DUCKDB_GROUP_BY(GroupByTrial::runOnDuckDb),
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
    TOPIC_ON_KAFKA_PORT(TopicTrial::runOnKafkaPort),
    TOPIC_ON_OWN_CLIENT(TopicTrial::runOnOwnClient),
    TOPIC_ON_SYNCING_KAFKA((settings, folder) -> TopicTrial.runOnKafka(settings, folder, true)),
    TOPIC_ON_UNSYNCED_KAFKA((settings, folder) -> TopicTrial.runOnKafka(settings, folder, false)),
    LOOK_UPS_ON_FOREBAY(LookUpTrial::runOnForebay),
    LOOK_UPS_ON_REDIS(LookUpTrial::runOnRedis),
    SPARK_SCANS(SparkTrial::runScans),
    SPARK_MERGED_SCANS(SparkTrial::runMergedScans),
    SPARK_WRITES(SparkTrial::runWrites);

    private interface Body {
        ObjectNode run(Settings settings, Path folder) throws Exception;
    }

    private final Body body;

    Trial(Body body) {
        this.body = body;
    }

    /** Takes the trial's name, the folder that the trials of its workload share, and the settings. */
    public static void main(String[] arguments) throws Exception {
        Trial trial = valueOf(arguments[0]);
        Path folder = Path.of(arguments[1]);
        Settings settings = Settings.fromArguments(List.of(arguments).subList(2, arguments.length));
        Files.writeString(
                trial.figuresIn(folder), trial.body.run(settings, folder).toString());
    }

    Path figuresIn(Path folder) {
        return folder.resolve(this + ".json");
    }

    /** Hudi holds a commit's records on the heap, so it gets a large one and the collector with the best throughput. */
    List<String> jvmFlags() {
        return this == HUDI_UPSERT || this == HUDI_COMPACTION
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
}
