package dev.forebay.node;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.service.Catalog;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Statements that replace rows of one table and read another, while transactions write to both. */
class EditCutTest {
    private static final String AMOUNT = """
    CASE WHEN (SELECT sum(amount) FROM (FROM debits UNION ALL FROM credits)) = 0
    THEN amount ELSE error('Read a part of a transaction') END""";

    @TempDir
    Path folder;

    @Test
    void onOneNodeTheyReadWholeTransactions() throws IOException {
        try (Region region = new Region(folder).start()) {
            region.sql("CREATE TABLE debits " + Ledger.COLUMNS, "CREATE TABLE credits " + Ledger.COLUMNS);
            Catalog catalog = region.node().catalog();
            replaceUnderTransfers(
                    region.node(), catalog.table(TableName.of("debits")), catalog.table(TableName.of("credits")));
        }
    }

    @Test
    void acrossGroupsTheyReadWholeTransactions() {
        try (TestCluster cluster = TestCluster.ofThree(folder)) {
            TableDefinition debits = cluster.create("debits", Ledger.COLUMNS);
            TableDefinition credits = cluster.create("credits", Ledger.COLUMNS);
            if (cluster.groupOf(debits) == cluster.groupOf(credits)) {
                cluster.moveOn(credits);
            }
            replaceUnderTransfers(cluster.any(), debits, credits);
        }
    }

    private static void replaceUnderTransfers(Node node, TableDefinition debits, TableDefinition credits) {
        try (Ledger ledger = new Ledger(node, debits, credits)) {
            for (String statement : List.of(
                    "INSERT OVERWRITE debits SELECT entry, " + AMOUNT + " FROM debits",
                    "UPDATE credits SET amount = " + AMOUNT,
                    "DELETE FROM debits WHERE " + AMOUNT + " = 0")) {
                ledger.awaitProgress();
                Ledger.insist(() -> Region.sql(node, statement));
            }
            ledger.awaitProgress();
        }
        assertThat(Region.sql(node, "SELECT sum(amount)::BIGINT FROM (FROM debits UNION ALL FROM credits)"))
                .containsExactly(List.of(0L));
    }
}
