package dev.forebay.gateway.flight;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.Row;
import dev.forebay.client.split.FileAccess;
import dev.forebay.client.split.Overlay;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.JsonRows;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.plan.FileRange;
import dev.forebay.model.plan.ReadPlan;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.Sources;
import dev.forebay.model.plan.Split;
import dev.forebay.model.plan.Statistics;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Reads plans as engines do, and gives each row as a line of JSON. */
record PlannedRows(ForebayClient client) {
    /** Storage that only the server can reach. */
    static final FileAccess NO_STORAGE = location -> {
        throw new IOException("out of reach");
    };

    List<String> of(String query) {
        return lines(client.query(query));
    }

    List<String> of(Split split, FileAccess files) {
        return lines(client.plans().read(Split.fromBytes(split.toBytes()), files));
    }

    List<String> of(ReadPlan plan, FileAccess files) {
        return plan.splits().stream()
                .flatMap(split -> of(split, files).stream())
                .toList();
    }

    /** As an engine with a Parquet reader of its own. */
    List<String> overlaid(Split split) {
        List<String> rows = new ArrayList<>();
        try (Overlay overlay = client.plans().overlay(split, FileAccess.LOCAL)) {
            split.base().ifPresent(base -> rows.addAll(baseRows(split, base, overlay.skipped())));
            while (overlay.newerRows().next()) {
                rows.addAll(lines(overlay.newerRows().batch()));
            }
        }
        return rows;
    }

    /** Checks a request against its query, read in each way. */
    void assertSame(ReadRequest request, String query) {
        ReadPlan plan = client.plans().plan(request);
        List<String> read = of(plan, FileAccess.LOCAL);
        assertSameRows(read, of(query), query);
        assertThat(plan.splits().stream()
                        .flatMap(split -> overlaid(split).stream())
                        .toList()
                        .equals(read))
                .as("overlays of " + query)
                .isTrue();
        client.plans().release(plan.lease());
    }

    /** With so little memory that a merge takes several passes, whose rows come in another order than an overlay's. */
    void assertSameInPasses(ReadRequest request, long mergeBytes, String query) {
        ReadPlan plan = client.plans().plan(request.withMergeBytes(mergeBytes));
        List<String> expected = of(query);
        assertSameRows(of(plan, FileAccess.LOCAL), expected, query);
        assertSameRows(
                plan.splits().stream()
                        .flatMap(split -> overlaid(split).stream())
                        .toList(),
                expected,
                "overlays of " + query);
        client.plans().release(plan.lease());
    }

    /** Names a few rows that differ, where a plain comparison would print them all. */
    static void assertSameRows(List<String> read, List<String> expected, String what) {
        Map<String, Integer> surplus = new TreeMap<>();
        read.forEach(row -> surplus.merge(row, 1, Integer::sum));
        expected.forEach(row -> surplus.merge(row, -1, Integer::sum));
        assertThat(surplus.entrySet().stream()
                        .filter(row -> row.getValue() != 0)
                        .limit(6))
                .as(what)
                .isEmpty();
    }

    static List<String> lines(BatchStream stream) {
        try (stream) {
            List<String> rows = new ArrayList<>();
            while (stream.next()) {
                rows.addAll(lines(stream.batch()));
            }
            return rows;
        }
    }

    static List<String> lines(VectorSchemaRoot batch) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try (JsonGenerator json = JsonRows.generator(text)) {
            JsonRows rows = new JsonRows(batch);
            for (int row = 0; row < batch.getRowCount(); row++) {
                rows.writeLine(json, row);
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        return text.toString(UTF_8).lines().toList();
    }

    private List<String> baseRows(Split split, FileRange base, BitSet skipped) {
        ReadRequest request = split.request();
        ReadRequest unfiltered = ReadRequest.snapshot(request.table());
        Sources alone = new Sources(0, Statistics.NONE, base, null, null, List.of(), null, false, null);
        List<String> all =
                of(new Split(unfiltered.select(request.columns()), split.lease(), 0, alone), FileAccess.LOCAL);
        assertThat(all).hasSize((int) base.rows());
        BitSet dropped = (BitSet) skipped.clone();
        for (Filter filter : request.typedFilters()) {
            Split ofColumn = new Split(unfiltered.select(List.of(filter.column())), split.lease(), 0, alone);
            try (BatchStream values = client.plans().read(ofColumn, FileAccess.LOCAL)) {
                int index = 0;
                while (values.next()) {
                    for (Row row : Row.listOf(values.batch())) {
                        dropped.set(
                                index,
                                dropped.get(index)
                                        || !filter.matches(row.values().get(0)));
                        index++;
                    }
                }
            }
        }
        return IntStream.range(0, all.size())
                .filter(row -> !dropped.get(row))
                .mapToObj(all::get)
                .toList();
    }
}
