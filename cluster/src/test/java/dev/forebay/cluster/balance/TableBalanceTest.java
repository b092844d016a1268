package dev.forebay.cluster.balance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.cluster.balance.TableBalance.Care;
import dev.forebay.cluster.balance.TableBalance.Move;
import dev.forebay.cluster.balance.TableBalance.Placed;
import dev.forebay.model.service.ClusterStatus.Load;
import dev.forebay.model.table.TableId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TableBalanceTest {
    private static final Set<Integer> GROUPS = Set.of(1, 2, 3);
    private static final double MIB = 1 << 20;

    @Test
    void loadCountsAndTheNumberOfTablesDoesNot() {
        List<Placed> tables = new ArrayList<>();
        IntStream.range(0, 100).forEach(id -> tables.add(new Placed(new TableId(id), 1, Load.NONE)));
        tables.add(writing(100, 2, 50));
        assertThat(next(tables, Care.ASKED)).isEmpty();
        tables.add(writing(101, 2, 40));
        assertThat(next(tables, Care.UNASKED))
                .get()
                .extracting(Move::from, Move::to)
                .containsExactly(2, 1);
    }

    @Test
    void memoryAndReadersCountAsWritesDo() {
        for (Load load : List.of(new Load(0, 500 * MIB, 0, 0), new Load(0, 0, 0, 200), new Load(0, 0, 200, 0))) {
            assertThat(next(
                            List.of(new Placed(new TableId(1), 3, load), new Placed(new TableId(2), 3, load)),
                            Care.UNASKED))
                    .isPresent();
        }
    }

    @Test
    void aTriflingLoadMovesOnlyWhenAsked() {
        List<Placed> tables = List.of(writing(1, 1, 0.01), writing(2, 1, 0.01));
        assertThat(next(tables, Care.UNASKED)).isEmpty();
        assertThat(next(tables, Care.ASKED)).isPresent();
    }

    @Test
    void movesSettleDespiteNoiseAndLeaveTheGroupsAboutEven() {
        for (int seed = 0; seed < 200; seed++) {
            Random random = new Random(seed);
            List<Placed> tables = IntStream.range(0, 2 + random.nextInt(40))
                    .mapToObj(id -> writing(id, 1, 1 + 100 * Math.pow(random.nextDouble(), 3)))
                    .collect(Collectors.toCollection(ArrayList::new));
            int moves = 0;
            for (int round = 0; round < 200; round++) {
                Optional<Move> move = next(
                        tables.stream()
                                .map(table -> new Placed(
                                        table.table(),
                                        table.group(),
                                        table.load().times(0.95 + random.nextDouble() / 10)))
                                .toList(),
                        Care.UNASKED);
                move.ifPresent(made -> tables.replaceAll(table -> table.table().equals(made.table())
                        ? new Placed(table.table(), made.to(), table.load())
                        : table));
                moves += move.isPresent() ? 1 : 0;
            }
            assertThat(moves).as("seed " + seed).isLessThanOrEqualTo(tables.size());
            TableBalance balance = new TableBalance(tables, Care.UNASKED);
            double heaviestTable = tables.stream()
                    .mapToDouble(table -> balance.weightOf(table.load()))
                    .max()
                    .orElseThrow();
            Collection<Double> weights = balance.weightsOf(GROUPS).values();
            assertThat(Collections.max(weights) - Collections.min(weights))
                    .as("seed " + seed)
                    .isLessThan(heaviestTable + 0.2);
        }
    }

    @Test
    void aBurstWeighsLittleAndALastingChangeTakesOver() {
        SmoothedLoads loads = new SmoothedLoads();
        TableId table = new TableId(1);
        loads.add(table, Load.NONE, 60);
        loads.add(table, new Load(100, 0, 0, 0), 2);
        assertThat(loads.of(table).writtenBytesPerSecond()).isBetween(1.0, 5.0);
        IntStream.range(0, 90).forEach(sample -> loads.add(table, new Load(100, 0, 0, 0), 2));
        assertThat(loads.of(table).writtenBytesPerSecond()).isBetween(90.0, 100.0);
    }

    private static Optional<Move> next(List<Placed> tables, Care care) {
        return new TableBalance(tables, care).next(GROUPS, table -> true);
    }

    private static Placed writing(int id, int group, double mibPerSecond) {
        return new Placed(new TableId(id), group, new Load(mibPerSecond * MIB, 0, 0, 0));
    }
}
