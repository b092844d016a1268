package dev.forebay.bench.process;

import dev.forebay.bench.measure.Settings;
import dev.forebay.bench.measure.Usage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Stock Fluss as its local cluster script runs it: a ZooKeeper, a coordinator and a tablet server, on loopback. */
public final class FlussProcess implements Launched {
    /** The heap is as large as Forebay's whole default budget. */
    private static final List<String> JVM_FLAGS =
            List.of("-Xmx2g", "-XX:+UseG1GC", "--add-opens=java.base/java.nio=ALL-UNNAMED");

    private final int zooKeeperPort = ServerProcess.freePorts(1);
    private final List<PeerProcess> processes = new ArrayList<>();
    private final Path folder;
    private final String classPath;
    private final long launchedAt;

    /** Returns once all three listen. */
    public FlussProcess(Settings settings, Path folder) throws IOException, InterruptedException {
        this.folder = Files.createDirectories(folder);
        classPath = Checkout.classPathOf("stock-fluss", settings, folder.resolve("maven.log"));
        launchedAt = System.nanoTime();
        launchZooKeeper();
        launchServer("coordinator.CoordinatorServer", zooKeeperPort + 1);
        launchServer("tablet.TabletServer", zooKeeperPort + 2);
        try {
            for (int nth = 0; nth < processes.size(); nth++) {
                processes.get(nth).awaitPort(zooKeeperPort + nth);
            }
        } catch (IllegalStateException failure) {
            close();
            throw failure;
        }
    }

    public String bootstrap() {
        return ServerProcess.addressOf(zooKeeperPort + 1);
    }

    @Override
    public long launchedAt() {
        return launchedAt;
    }

    @Override
    public Usage usage() {
        return Usage.sinceLaunch(
                "server", processes.stream().map(PeerProcess::handle).toArray(ProcessHandle[]::new));
    }

    @Override
    public void close() {
        processes.forEach(PeerProcess::close);
    }

    private void launchZooKeeper() throws IOException, InterruptedException {
        Path config = Files.write(
                folder.resolve("zoo.cfg"),
                List.of(
                        "dataDir=" + folder.resolve("zookeeper"),
                        "clientPortAddress=" + ServerProcess.HOST,
                        "clientPort=" + zooKeeperPort,
                        "admin.enableServer=false"));
        processes.add(PeerProcess.java(
                classPath,
                folder.resolve("zookeeper.log"),
                JVM_FLAGS,
                "org.apache.zookeeper.server.ZooKeeperServerMain",
                config.toString()));
        // A server that finds no ZooKeeper would sleep for seconds.
        processes.get(0).awaitPort(zooKeeperPort);
    }

    private void launchServer(String name, int port) throws IOException {
        Path home = Files.createDirectories(folder.resolve(name));
        Files.write(
                home.resolve("server.yaml"),
                List.of(
                        "zookeeper.address: " + ServerProcess.addressOf(zooKeeperPort),
                        "bind.listeners: FLUSS://" + ServerProcess.addressOf(port),
                        "tablet-server.id: 0",
                        "data.dir: " + home.resolve("data"),
                        "remote.data.dir: " + folder.resolve("remote"),
                        "remote.log.task-interval-duration: 0s",
                        "kv.rocksdb.use-bloom-filter: true",
                        "kv.rocksdb.block.cache-size: 512mb"));
        List<String> flags = new ArrayList<>(JVM_FLAGS);
        flags.add("-Djava.io.tmpdir=" + home);
        processes.add(PeerProcess.java(
                classPath,
                home.resolve("server.log"),
                flags,
                "org.apache.fluss.server." + name,
                "--configDir",
                home.toString()));
    }
}
