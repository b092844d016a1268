package dev.forebay.sql.view.plan;

import dev.forebay.model.table.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the lists of vars in which no two rows of a step agree, with NULL equal to NULL. */
public final class UniqueKeys {
    private static final int MOST = 16;

    private UniqueKeys() {}

    /** The likeliest first. */
    public static List<List<Var>> of(Step step) {
        if (step instanceof Step.Scan scan) {
            return ofScan(scan).stream().toList();
        } else if (step instanceof Step.Compute compute) {
            return of(compute.input());
        } else if (step instanceof Step.Filter filter) {
            return of(filter.input());
        } else if (step instanceof Step.Group group) {
            return Stream.concat(
                            Stream.of(group.keys()), of(group.input()).stream().filter(group.vars()::containsAll))
                    .toList();
        } else if (step instanceof Step.Join join) {
            return ofJoin(join);
        }
        return List.of();
    }

    /** One whose vars are all among some, if there is one, and else any. */
    public static Optional<List<Var>> nearest(Step step, List<Var> vars) {
        List<List<Var>> keys = of(step);
        return keys.stream()
                .filter(vars::containsAll)
                .findFirst()
                .or(() -> keys.stream().findFirst());
    }

    private static Optional<List<Var>> ofScan(Step.Scan scan) {
        boolean hasKey = scan.table()
                .options()
                .view()
                .map(view -> view.key().isPresent())
                .orElse(!scan.table().lookUpKey().isEmpty());
        List<Integer> ids = scan.columns().stream().map(Column::id).toList();
        List<Integer> key = scan.table().lookUpKey().stream().map(Column::id).toList();
        return hasKey && ids.containsAll(key)
                ? Optional.of(
                        key.stream().map(id -> scan.vars().get(ids.indexOf(id))).toList())
                : Optional.empty();
    }

    private static List<List<Var>> ofJoin(Step.Join join) {
        List<List<Var>> left = of(join.left());
        List<List<Var>> right = of(join.right());
        List<Var> leftOn = join.on().stream().map(Step.Equality::left).toList();
        List<Var> rightOn = join.on().stream().map(Step.Equality::right).toList();
        List<List<Var>> keys = new ArrayList<>();
        if (right.stream().anyMatch(rightOn::containsAll)) {
            keys.addAll(left);
        }
        if (!join.outer() && left.stream().anyMatch(leftOn::containsAll)) {
            keys.addAll(right);
        }
        for (List<Var> first : left) {
            right.forEach(second ->
                    keys.add(Stream.concat(first.stream(), second.stream().filter(var -> !rightOn.contains(var)))
                            .toList()));
        }
        if (!join.outer()) {
            List.copyOf(keys).forEach(key -> {
                keys.add(swapped(key, rightOn, leftOn));
                keys.add(swapped(key, leftOn, rightOn));
            });
        }
        return keys.stream().distinct().limit(MOST).toList();
    }

    private static List<Var> swapped(List<Var> key, List<Var> from, List<Var> to) {
        return key.stream()
                .map(var -> from.contains(var) ? to.get(from.indexOf(var)) : var)
                .distinct()
                .toList();
    }
}
