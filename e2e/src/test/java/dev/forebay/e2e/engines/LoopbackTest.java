package dev.forebay.e2e.engines;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.e2e.harness.EngineProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The engines run any statement for anyone, so {@code bin/engine} must keep them off the network. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
@ExtendWith(Engines.Shared.class)
class LoopbackTest {
    private static final int ADDRESS = 1;
    private static final int STATE = 3;
    private static final int INODE = 9;
    private static final String LISTENING = "0A";

    /** 127.0.0.1 as the kernel prints it: alone, or mapped into IPv6. */
    private static final String LOOPBACK = "(0{16}FFFF0000)?0100007F:.*";

    @ParameterizedTest
    @ValueSource(strings = {"flink", "spark", "presto"})
    void anEngineListensOnLoopbackAlone(String name, Engines engines) throws IOException {
        EngineProcess engine = engines.engine(name);
        assertThat(engine.sql("SELECT 1")).containsExactly("1");

        assertThat(listeningAddresses(Path.of("/proc", "" + engine.pid())))
                .isNotEmpty()
                .allMatch(address -> address.matches(LOOPBACK));
    }

    private static List<String> listeningAddresses(Path process) throws IOException {
        Set<String> open = openFiles(process);
        List<String> addresses = new ArrayList<>();
        for (Path table : List.of(process.resolve("net/tcp"), process.resolve("net/tcp6"))) {
            for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
                String[] fields = line.strip().split(" +", -1);
                if (fields[STATE].equals(LISTENING) && open.contains("socket:[" + fields[INODE] + "]")) {
                    addresses.add(fields[ADDRESS]);
                }
            }
        }
        return addresses;
    }

    private static Set<String> openFiles(Path process) throws IOException {
        Set<String> open = new HashSet<>();
        try (Stream<Path> descriptors = Files.list(process.resolve("fd"))) {
            for (Path descriptor : descriptors.toList()) {
                try {
                    open.add(Files.readSymbolicLink(descriptor).toString());
                } catch (NoSuchFileException expected) {
                    // It was closed meanwhile.
                }
            }
        }
        return open;
    }
}
