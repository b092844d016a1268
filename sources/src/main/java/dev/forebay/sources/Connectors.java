package dev.forebay.sources;

import dev.forebay.sources.capture.CaptureConnector;
import dev.forebay.sources.jdbc.ScheduledConnector;
import dev.forebay.sources.kafka.KafkaConnector;
import dev.forebay.sources.mysql.MySqlServer;
import dev.forebay.sources.postgres.PostgresServer;
import dev.forebay.sources.run.Connector;
import dev.forebay.sources.run.SourceMeans;
import dev.forebay.sources.run.SourceOptions;

/** The kinds of source. A kind's libraries are loaded when it is first used. */
final class Connectors {
    private Connectors() {}

    static Connector of(SourceOptions options, SourceMeans means) {
        options.required(SourceOptions.CONNECTOR, "postgres");
        return switch (options.choice(SourceOptions.CONNECTOR, "postgres", "mysql", "kafka", "jdbc")) {
            case "postgres" -> new CaptureConnector(options, means, new PostgresServer(options));
            case "mysql" -> new CaptureConnector(options, means, new MySqlServer(options));
            case "kafka" -> new KafkaConnector(options, means);
            default -> new ScheduledConnector(options, means);
        };
    }
}
