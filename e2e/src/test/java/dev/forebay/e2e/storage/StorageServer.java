package dev.forebay.e2e.storage;

import dev.forebay.lake.storage.StorageSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** A real server of remote storage, on loopback, which keeps its files and its address when it is stopped. */
abstract class StorageServer implements AutoCloseable {
    private final AtomicInteger foldersGiven = new AtomicInteger();

    /** Gives every test the same server of a kind, since one takes many seconds to start. */
    static final class Shared implements ParameterResolver {
        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return StorageServer.class.isAssignableFrom(parameter.getParameter().getType());
        }

        @Override
        public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return context.getRoot()
                    .getStore(ExtensionContext.Namespace.GLOBAL)
                    .getOrComputeIfAbsent(parameter.getParameter().getType());
        }
    }

    /** The URI of the top folder, with no slash at its end. */
    abstract String uri();

    /** The lines of a configuration file that reach it. */
    abstract Map<String, String> configuration();

    abstract void stop() throws Exception;

    /** Returns once it takes writes. */
    abstract void start() throws Exception;

    /** The URI of a folder that no other test has. */
    final String newFolder() {
        return uri() + "/lake-" + foldersGiven.incrementAndGet();
    }

    /** Writes {@link #configuration} for the command line, and gives the file's name. */
    final String configFile(Path folder) throws IOException {
        List<String> lines = configuration().entrySet().stream()
                .map(line -> line.getKey() + " = " + line.getValue())
                .toList();
        return Files.write(folder.resolve("storage.conf"), lines).toString();
    }

    final StorageSettings settings(String... moreKeysAndValues) {
        Map<String, String> given = new HashMap<>(configuration());
        for (int i = 0; i < moreKeysAndValues.length; i += 2) {
            given.put(moreKeysAndValues[i], moreKeysAndValues[i + 1]);
        }
        return StorageSettings.from(given, Map.of());
    }
}
