package dev.forebay.lake.storage;

import java.util.List;
import org.apache.hadoop.conf.Configuration;

/** Turns our settings into Hadoop's. */
public final class HadoopSettings {
    private static final String S3A = "org.apache.hadoop.fs.s3a.";

    private HadoopSettings() {}

    /** Reads no site file, bounds every wait, and takes S3's credentials from the settings alone. */
    public static Configuration of(StorageSettings settings) {
        Configuration hadoop = new Configuration(false);
        hadoop.addResource("core-default.xml");
        String millis = Long.toString(settings.timeout().toMillis());
        boundHdfs(hadoop, millis);
        describeS3(hadoop, settings.s3(), millis);
        settings.hadoop().forEach(hadoop::set);
        return hadoop;
    }

    /** Hadoop would retry for many minutes. Our callers retry by themselves. */
    private static void boundHdfs(Configuration hadoop, String millis) {
        for (String wait : List.of(
                "ipc.client.connect.timeout",
                "ipc.client.rpc-timeout.ms",
                "ipc.ping.interval",
                "dfs.client.socket-timeout",
                "dfs.datanode.socket.write.timeout")) {
            hadoop.set(wait, millis);
        }
        hadoop.set("ipc.client.connect.max.retries", "0");
        hadoop.set("ipc.client.connect.max.retries.on.timeouts", "0");
        hadoop.set("dfs.client.failover.max.attempts", "3");
        hadoop.set("dfs.client.retry.max.attempts", "2");
        hadoop.set("dfs.client.max.block.acquire.failures", "1");
        hadoop.set("dfs.client.retry.window.base", "200");
        hadoop.set("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", "20");
        hadoop.set("dfs.client.block.write.locateFollowingBlock.retries", "8");
        // The last flush of a server that is stopping still needs its file systems.
        hadoop.set("fs.automatic.close", "false");
    }

    private static void describeS3(Configuration hadoop, StorageSettings.S3 s3, String millis) {
        hadoop.set("fs.s3.impl", S3A + "S3AFileSystem");
        hadoop.set("fs.s3a.endpoint", s3.endpoint());
        hadoop.set("fs.s3a.endpoint.region", s3.region());
        hadoop.set("fs.s3a.cross.region.access.enabled", "false");
        hadoop.setBoolean("fs.s3a.path.style.access", s3.pathStyle());
        hadoop.set(
                "fs.s3a.aws.credentials.provider",
                S3A + (s3.sessionToken().isEmpty() ? "Simple" : "Temporary") + "AWSCredentialsProvider");
        // With no endpoint S3A would turn to Amazon's, but with no key it sends nothing.
        hadoop.set("fs.s3a.access.key", s3.endpoint().isEmpty() ? "" : s3.accessKey());
        hadoop.set("fs.s3a.secret.key", s3.secretKey());
        hadoop.set("fs.s3a.session.token", s3.sessionToken());
        hadoop.set("fs.s3a.connection.establish.timeout", millis + "ms");
        hadoop.set("fs.s3a.connection.timeout", millis + "ms");
        hadoop.set("fs.s3a.attempts.maximum", "1");
        hadoop.set("fs.s3a.retry.limit", "1");
    }
}
