package dev.forebay.cli.server;

import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options that make a node sync its tables to another Hive metastore. */
final class MetastoreOptions {
    @Option(
            names = "--hive-sync",
            paramLabel = "URI",
            converter = Address.class,
            description = "A Hive metastore to keep up to date with the tables, as thrift://HOST:PORT.")
    @Nullable
    URI address;

    @Option(
            names = "--hive-sync-interval",
            paramLabel = "TIME",
            converter = Converters.TimeLimit.class,
            description = "The pause between two rounds of --hive-sync. Default: 30s.")
    Duration interval = Duration.ofSeconds(30);

    static final class Address implements ITypeConverter<URI> {
        @Override
        public URI convert(String text) {
            try {
                URI uri = new URI(text);
                if (uri.getPort() > 0
                        && uri.getPort() <= 65_535
                        && text.equals("thrift://" + uri.getHost() + ":" + uri.getPort())) {
                    return uri;
                }
            } catch (URISyntaxException malformed) {
                throw refusal(text);
            }
            throw refusal(text);
        }

        private static TypeConversionException refusal(String text) {
            return new TypeConversionException("'" + text + "' is not one address such as thrift://metastore:9083");
        }
    }
}
