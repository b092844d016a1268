package dev.forebay.e2e.storage;

import dev.forebay.disk.LocalDisk;
import dev.forebay.e2e.harness.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** A name node and a data node in this process. */
final class MiniHdfs extends StorageServer {
    private final Path folder = Files.createTempDirectory("forebay-hdfs-");
    private final int port = ServerProcess.freePorts();
    private final MiniDFSCluster cluster;

    MiniHdfs() throws IOException {
        // Its servers print a stack trace for each heartbeat that a stopped name node misses.
        System.setProperty("org.slf4j.simpleLogger.log.org.apache.hadoop.hdfs.server", "off");
        Configuration hadoop = new Configuration();
        hadoop.set("dfs.heartbeat.interval", "1s");
        hadoop.set("dfs.datanode.du.reserved", "0");
        cluster = new MiniDFSCluster.Builder(hadoop, folder.toFile())
                .nameNodePort(port)
                .build();
        cluster.waitClusterUp();
    }

    @Override
    String uri() {
        return "hdfs://127.0.0.1:" + port;
    }

    @Override
    Map<String, String> configuration() {
        return Map.of("hadoop.dfs.replication", "1");
    }

    @Override
    void stop() {
        cluster.shutdownNameNode(0);
    }

    @Override
    void start() throws IOException {
        cluster.restartNameNode(true);
    }

    @Override
    public void close() throws IOException {
        cluster.shutdown();
        new LocalDisk().delete(folder);
    }
}
