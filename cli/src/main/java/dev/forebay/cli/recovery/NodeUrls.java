package dev.forebay.cli.recovery;

import dev.forebay.cli.server.Endpoint;
import dev.forebay.cluster.copy.RemoteNode;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The nodes of one cluster that a command may ask. */
final class NodeUrls {
    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "The server, or several of a cluster's with commas between. Default: $$FOREBAY_URL, or "
                    + Endpoint.DEFAULT_URL + ".")
    @Nullable
    String url;

    List<String> urls() {
        return List.of(Endpoint.serverUrl(url).split(",", -1));
    }

    RemoteNode connect() {
        return new RemoteNode(urls(), () -> false);
    }
}
