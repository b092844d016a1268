package dev.forebay.bench.soak;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.forebay.bench.measure.Settings;
import dev.forebay.bench.process.PostgresProcess;
import dev.forebay.bench.process.ServerProcess;
import dev.forebay.bench.process.SparkProcess;
import dev.forebay.client.ForebayClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Steady work on every feature of secured servers, to show whether what they hold stays level. */
public final class Soak {
    /** Of {@code --seconds}, whose default makes half an hour. */
    private static final int TIMES_THE_DURATION = 30;

    private Soak() {}

    public static ObjectNode run(Settings settings, Path folder, int nodes) throws Exception {
        // PostgreSQL stops last, because it waits for its replication to end.
        try (PostgresProcess postgres = new PostgresProcess(settings, folder);
                Secured servers = new Secured(settings, folder, nodes);
                ServerProcess standby = servers.startStandby(settings, folder.resolve("servers/standby"));
                SparkProcess spark = SparkProcess.withConnector(settings, folder, servers.connectorOptions());
                ForebayClient client = servers.client();
                Load load = new Load()) {
            new TableActivities(load, servers, client).addAll();
            new PortActivities(load, servers, client).addAll(postgres);
            new EngineActivities(load, servers, client).addAll(spark, folder.resolve("servers/warehouse"));
            new RecoveryActivities(load, servers, client).addAll(standby, folder.resolve("backup"));
            List<ServerProcess> all = new ArrayList<>(servers.servers().nodes());
            all.add(standby);
            Gauges gauges = new Gauges(all, folder.resolve("servers"));
            load.add("samples", Duration.ofSeconds(5), round -> gauges.sample());
            ObjectNode rounds = load.run(settings.duration().multipliedBy(TIMES_THE_DURATION));
            ObjectNode figures = gauges.toFigures();
            figures.withObjectProperty("late").withObjectProperty("memory_mb").setAll(rounds);
            return figures;
        }
    }
}
