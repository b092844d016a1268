package dev.forebay.gateway.http;

import dev.forebay.model.service.Metric;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** How many answers had each status. */
final class AnswerCounts {
    private final Map<Integer, LongAdder> byStatus = new ConcurrentHashMap<>();

    void add(int status) {
        byStatus.computeIfAbsent(status, key -> new LongAdder()).increment();
    }

    List<Metric> metrics() {
        return new TreeMap<>(byStatus)
                .entrySet().stream()
                        .map(count -> new Metric(
                                "forebay_http_answers_total",
                                "Answers by their status.",
                                Map.of("status", count.getKey().toString()),
                                count.getValue().doubleValue()))
                        .toList();
    }
}
