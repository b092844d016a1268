package dev.forebay.spark.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.forebay.client.ForebayClient;
import dev.forebay.gateway.flight.FlightGateway;
import dev.forebay.node.Node;
import dev.forebay.node.NodeSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives every test the same {@link SparkProcess}, which takes many seconds to start, and a {@link ForebayClient} of the
 * node that it reads. Tests keep apart by their tables' names. Each must leave no Arrow memory in either process.
 */
public final class SparkOnForebay implements ParameterResolver, AfterEachCallback {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return Set.of(SparkProcess.class, ForebayClient.class)
                .contains(parameter.getParameter().getType());
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == SparkProcess.class
                ? shared(context).spark
                : shared(context).client;
    }

    @Override
    public void afterEach(ExtensionContext context) {
        Shared shared = shared(context);
        await().pollDelay(Duration.ZERO).atMost(Duration.ofMinutes(1)).untilAsserted(() -> {
            assertThat(shared.spark.heldArrowBytes()).as("Arrow bytes in Spark").isZero();
            assertThat(shared.client.allocator().getAllocatedMemory())
                    .as("Arrow bytes in the test")
                    .isZero();
        });
    }

    private static Shared shared(ExtensionContext context) {
        return context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .getOrComputeIfAbsent(Shared.class, type -> new Shared(), Shared.class);
    }

    private static final class Shared implements AutoCloseable {
        private final Path folder = temporaryFolder();
        private final Node node = Node.open(NodeSettings.in(folder.resolve("data")));
        private final FlightGateway gateway = FlightGateway.start(node, "127.0.0.1", 0);
        private final String url = "grpc://127.0.0.1:" + gateway.port();
        private final ForebayClient client = ForebayClient.connect(url);
        private final SparkProcess spark = new SparkProcess(url, folder);

        @Override
        public void close() throws IOException {
            spark.close();
            client.close();
            gateway.close();
            node.close();
            try (Stream<Path> paths = Files.walk(folder)) {
                paths.sorted(Comparator.reverseOrder())
                        .forEach(path -> path.toFile().delete());
            }
        }

        private static Path temporaryFolder() {
            try {
                return Files.createTempDirectory("forebay-spark");
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }
}
