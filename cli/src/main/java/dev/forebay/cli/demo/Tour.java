package dev.forebay.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.errorprone.annotations.FormatMethod;
import dev.forebay.cli.output.Format;
import dev.forebay.cli.terminal.StopSignals;
import dev.forebay.client.ForebayClient;
import dev.forebay.client.Result;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Start;
import dev.forebay.model.service.Subscription;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The steps of the demo. Each figure is measured, and each answer is checked against an {@link OrderBook}. */
final class Tour {
    private static final int MOST_SINGLE_CHANGES = 1_000;
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final String QUERY =
            "SELECT status, count(*) AS orders, sum(amount) AS amount FROM orders GROUP BY status ORDER BY status";

    private final ForebayClient client;
    private final OrderStream orders;
    private final int streamed;
    private final PrintStream out;

    Tour(ForebayClient client, OrderStream orders, int streamed, PrintStream out) {
        this.streamed = streamed;
        this.client = client;
        this.orders = orders;
        this.out = out;
    }

    void run(StopSignals stop) {
        for (Runnable step :
                List.<Runnable>of(this::stream, this::subscribe, this::query, this::toLake, this::replay)) {
            stop.check();
            out.println();
            step.run();
        }
    }

    private void stream() {
        say("1. Stream upserts and deletes, some of them late, into a table");
        out.print(OrderStream.DEFINITION.indent(5));
        double seconds = secondsFor(() -> orders.write(streamed));
        say("   %,d changes synced to disk in %.2f s: %,.0f rows/s", streamed, seconds, streamed / seconds);
    }

    private void subscribe() {
        double[] millis = new double[Math.min(streamed, MOST_SINGLE_CHANGES)];
        say("2. Subscribe to it, and send %,d more, one at a time", millis.length);
        try (Subscription changes = client.subscribe(OrderStream.TABLE, Start.Named.LATEST, Selection.ALL)) {
            for (int i = 0; i < millis.length; i++) {
                millis[i] = 1000
                        * secondsFor(() -> {
                            orders.write(1);
                            check(
                                    changes.poll(PATIENCE) == Subscription.Poll.BATCH,
                                    "a change did not reach the subscriber");
                        });
            }
        }
        Arrays.sort(millis);
        say(
                "   Latency from send to synced and received: %.2f ms median, %.2f ms p99",
                millis[millis.length / 2], millis[millis.length * 99 / 100]);
    }

    private void query() {
        say("3. Query it at once, without waiting for a flush");
        out.print(QUERY.indent(5));
        ByteArrayOutputStream table = new ByteArrayOutputStream();
        try (Result result = client.query(QUERY)) {
            Format.TABLE.print(result, table);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        out.print(table.toString(UTF_8).indent(5));
        say("   Checked against a tally of what was sent; the query takes %.0f ms", checkQuery());
    }

    private void toLake() {
        say("4. Flush it to Apache Hudi and compact it, as the background would in time");
        for (String procedure : List.of("flush", "compact")) {
            String call = "CALL %s('%s')".formatted(procedure, OrderStream.TABLE);
            double seconds = secondsFor(() -> client.execute(call));
            say("   %-22s %5.2f s; the query gives the same answer in %.0f ms", call, seconds, checkQuery());
        }
    }

    private void replay() {
        say("5. Replay every change from the start");
        OrderBook replayed = new OrderBook();
        long count = 0;
        long began = System.nanoTime();
        try (Subscription changes = client.changes(OrderStream.TABLE, Start.Named.EARLIEST, Selection.ALL)) {
            while (changes.poll(PATIENCE) == Subscription.Poll.BATCH) {
                replayed.apply(changes.batch());
                count += changes.batch().getRowCount();
            }
        }
        check(count == orders.changes() && replayed.matches(orders.book()), "the replay differs from what was sent");
        say(
                "   %,d changes in %.2f s; folded together, they give the same orders",
                count, (System.nanoTime() - began) / 1e9);
    }

    /** Gives the milliseconds that the query took. */
    private double checkQuery() {
        List<List<@Nullable Object>> totals = new ArrayList<>();
        double seconds = secondsFor(() -> client.query(QUERY).forEach(row -> totals.add(row.values())));
        check(totals.equals(orders.book().totals()), "the query gave " + totals);
        return seconds * 1000;
    }

    private static double secondsFor(Runnable work) {
        long began = System.nanoTime();
        work.run();
        return (System.nanoTime() - began) / 1e9;
    }

    private static void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new ForebayException(ErrorCode.INTERNAL, "The demo found a fault: " + otherwise);
        }
    }

    @FormatMethod
    private void say(String format, Object... arguments) {
        out.println(String.format(Locale.ROOT, format, arguments));
    }
}
