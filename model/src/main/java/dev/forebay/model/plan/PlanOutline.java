package dev.forebay.model.plan;

import dev.forebay.model.table.Position;
import java.util.List;
import java.util.stream.IntStream;

/** A plan as the owner gives it: without the request, which each of its splits would repeat. */
public record PlanOutline(String lease, Position position, List<Sources> splits) {
    public ReadPlan planOf(ReadRequest request) {
        Lease held = Lease.of(request, lease);
        return new ReadPlan(
                held,
                position,
                IntStream.range(0, splits.size())
                        .mapToObj(number -> new Split(request, held, number, splits.get(number)))
                        .toList());
    }
}
