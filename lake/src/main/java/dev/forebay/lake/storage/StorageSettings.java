package dev.forebay.lake.storage;

import java.time.Duration;
import java.util.Map;
import java.util.TreeSet;

/**
 * How to reach HDFS and S3. Nothing is looked for elsewhere: not in Hadoop's or AWS's files, and not on the network.
 *
 * @param hadoop Hadoop's own settings, by their own names
 * @param timeout how long storage may stay silent before a request fails
 */
public record StorageSettings(S3 s3, Map<String, String> hadoop, Duration timeout) {
    public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(10);
    public static final StorageSettings NONE =
            new StorageSettings(new S3("", "", true, "", "", ""), Map.of(), DEFAULT_TIMEOUT);

    public StorageSettings {
        hadoop = Map.copyOf(hadoop);
    }

    /** What was not given is empty. */
    public record S3(
            String endpoint,
            String region,
            boolean pathStyle,
            String accessKey,
            String secretKey,
            String sessionToken) {
        @Override
        public String toString() {
            return "S3 at " + endpoint;
        }
    }

    /** Hadoop's settings can hold secrets too. */
    @Override
    public String toString() {
        return s3 + ", Hadoop settings " + new TreeSet<>(hadoop.keySet());
    }
}
