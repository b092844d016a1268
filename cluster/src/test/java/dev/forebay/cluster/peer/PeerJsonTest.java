package dev.forebay.cluster.peer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableChange;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class PeerJsonTest {
    private static final TableSpec SPEC = new TableSpec(
            new TableName("a.b", "\"c"),
            List.of(
                    new TableSpec.ColumnSpec("id", new ColumnType.Decimal(9, 2), false),
                    new TableSpec.ColumnSpec(
                            "parts",
                            new ColumnType.ListOf(new ColumnType.StructOf(
                                    List.of(new ColumnType.Member("x", ColumnType.Scalar.UUID)))),
                            true)),
            List.of("id"),
            List.of(),
            Map.of());

    record Nothing() {}

    record Keys(List<List<Object>> keys) {}

    record Everything(
            Nothing nothing,
            Optional<TableDefinition> table,
            Optional<String> absent,
            TableSpec spec,
            List<TableChange> changes,
            List<Start> starts,
            Selection selection,
            Map<TableId, Duration> waits,
            Map<TableName, Instant> times) {}

    @Test
    void theModelsTypesArriveAsTheyLeft() {
        Everything sent = new Everything(
                new Nothing(),
                Optional.of(SPEC.define(new TableId(7))),
                Optional.empty(),
                SPEC,
                List.of(new TableChange.DropColumn("x"), new TableChange.WidenColumn("y", ColumnType.Scalar.BIGINT)),
                List.of(Start.Named.LATEST, Start.parse("p7:1,2"), new Start.Since(Instant.EPOCH)),
                Selection.of("id").where(Filter.equal("id", 5L)),
                Map.of(new TableId(7), Duration.ofNanos(1)),
                Map.of(SPEC.name(), Instant.MAX));

        assertThat(PeerJson.read(PeerJson.write(sent), Everything.class)).isEqualTo(sent);
    }

    @Test
    void aValueKeepsItsClass() {
        List<Object> key = List.of(
                true,
                (byte) 1,
                (short) 2,
                3,
                4L,
                -0.0f,
                Float.NaN,
                -0.0,
                Double.NaN,
                Double.NEGATIVE_INFINITY,
                new BigDecimal("1.500"),
                "NaN",
                "\ud800",
                new byte[] {-1},
                new UUID(1, 2),
                LocalDate.of(1, 1, 1),
                LocalTime.MIDNIGHT,
                LocalDateTime.of(9999, 12, 31, 0, 0, 0, 1000),
                Instant.EPOCH.minusNanos(1000));

        Keys arrived = PeerJson.read(PeerJson.write(new Keys(List.of(key))), Keys.class);

        assertThat(arrived.keys().get(0)).containsExactlyElementsOf(key);
    }
}
