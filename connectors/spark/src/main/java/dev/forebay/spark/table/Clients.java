package dev.forebay.spark.table;

import dev.forebay.client.ForebayClient;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One client for each address, for the life of the JVM: Spark tells neither a catalog nor an executor that it is done. */
public final class Clients {
    private static final Map<String, ForebayClient> BY_URL = new ConcurrentHashMap<>();

    private Clients() {}

    public static ForebayClient of(String url) {
        return BY_URL.computeIfAbsent(url, ForebayClient::connect);
    }
}
