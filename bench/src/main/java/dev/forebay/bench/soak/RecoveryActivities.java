package dev.forebay.bench.soak;

import static dev.forebay.bench.soak.Load.RETENTIONS;
import static dev.forebay.bench.soak.Load.expect;
import static dev.forebay.bench.soak.Load.rowsOf;

import dev.forebay.bench.process.ServerProcess;
import dev.forebay.client.ForebayClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The copies that are taken of a soak's servers: a backup that is repeated, and a standby of all tables. */
record RecoveryActivities(Load load, Secured servers, ForebayClient client) {
    private static final int MOST_LAG_SECONDS = 120;

    void addAll(ServerProcess standby, Path backup) throws IOException, InterruptedException {
        load.add(
                "backups",
                Duration.ofMinutes(1),
                round -> servers.backUpTo(backup),
                rounds -> standby.command("restore", backup.toString(), "--data=" + backup.resolveSibling("restored")));
        client.execute("CREATE TABLE beats (id INT PRIMARY KEY, n INT) WITH (%s)".formatted(RETENTIONS));
        client.execute("INSERT INTO beats VALUES (1, -1)");
        servers.lead(standby);
        ForebayClient follower = load.closeLater(standby.connect());
        load.add("standby", Duration.ofSeconds(5), round -> client.execute("UPDATE beats SET n = " + round), rounds -> {
            List<List<Integer>> last = List.of(List.of(rounds - 1));
            for (int waited = 0; waited < MOST_LAG_SECONDS && !beatsOf(follower).equals(last); waited++) {
                Thread.sleep(1000);
            }
            expect("standby's row", beatsOf(follower), last);
        });
    }

    private static Object beatsOf(ForebayClient follower) {
        return rowsOf(follower, "SELECT n FROM beats");
    }
}
