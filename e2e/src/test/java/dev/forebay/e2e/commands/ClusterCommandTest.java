package dev.forebay.e2e.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.e2e.harness.HttpApi;
import dev.forebay.e2e.harness.Launcher;
import dev.forebay.e2e.harness.RunningCommand;
import dev.forebay.e2e.harness.ServerProcess;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class ClusterCommandTest {
    @TempDir
    Path folder;

    @Test
    void aLocalClusterSurvivesTheLossOfANodeAndStopsWithItsCommand() {
        int port = ServerProcess.freePorts(3);
        ProcessBuilder command =
                Launcher.command(List.of("cluster", "local", "--nodes=3", "--port=" + port, "--data=" + folder));
        command.environment().put("FOREBAY_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
        try (RunningCommand local = new RunningCommand(command)) {
            local.awaitUntil(() -> local.err().contains("Ready."));
            List<String> urls = local.out().lines().toList();
            List<ProcessHandle> nodes =
                    ProcessHandle.of(local.pid()).orElseThrow().children().toList();
            assertThat(urls).containsExactly(url(port), url(port + 10), url(port + 20));
            assertThat(nodes).hasSize(3).allMatch(node -> hasArgument(node, "-XX:TieredStopAtLevel=1"));

            HttpApi survivor = new HttpApi(urls.get(1));
            survivor.sql("CREATE TABLE t (k INT)");
            survivor.send("t", "{\"k\":1}");
            Launcher.run("cluster", "move", "t", "127.0.0.1:" + port, "--url", urls.get(1))
                    .succeeded();
            ProcessHandle owner = nodes.stream()
                    .filter(node -> hasArgument(node, "--port=" + port))
                    .findFirst()
                    .orElseThrow();
            owner.destroyForcibly();
            survivor.send("t", "{\"k\":2}");
            assertThat(survivor.sql("SELECT k FROM t ORDER BY k")).containsExactly("1", "2");

            local.terminate().succeeded();
            assertThat(nodes).noneMatch(ProcessHandle::isAlive);
        }
    }

    @Test
    void aNodeWhosePortIsTakenFoundsNoCluster() throws IOException {
        int port = ServerProcess.freePorts();
        try (ServerSocket taken = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            assertThat(Launcher.run(
                                    "cluster",
                                    "local",
                                    "--nodes=1",
                                    "--port=" + taken.getLocalPort(),
                                    "--data=" + folder)
                            .err())
                    .contains("did not start", "Cannot listen on 127.0.0.1:" + port);
        }
        assertThat(folder.resolve("node0")).doesNotExist();
    }

    private static String url(int port) {
        return "http://127.0.0.1:" + port;
    }

    private static boolean hasArgument(ProcessHandle process, String argument) {
        return List.of(process.info().arguments().orElseThrow()).contains(argument);
    }
}
