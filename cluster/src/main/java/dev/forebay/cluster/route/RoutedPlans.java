package dev.forebay.cluster.route;

import dev.forebay.cluster.peer.PeerCall;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.plan.Fetch;
import dev.forebay.model.plan.PlanOutline;
import dev.forebay.model.plan.PlanService;
import dev.forebay.model.plan.ReadRequest;
import dev.forebay.model.plan.Statistics;
import dev.forebay.model.service.Cancellation;
import dev.forebay.model.table.TableDefinition;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;

/** Read plans on any node. A pin lives at the table's owner. */
final class RoutedPlans implements PlanService {
    private static final String FETCH = "fetch-for-split";

    private final Forwarding forwarding;
    private final PlanService local;
    private final OwnerCall<ReadRequest, PlanOutline> plan;
    private final OwnerCall<Estimate, Statistics> statistics;
    private final OwnerCall<OfLease, Boolean> renew;
    private final OwnerCall<OfLease, Boolean> release;

    record Estimate(TableDefinition table, List<Filter> filters) {}

    record OfLease(TableDefinition table, String lease) {}

    record OfSplit(TableDefinition table, Fetch fetch) {}

    RoutedPlans(Forwarding forwarding, PlanService local, BufferAllocator allocator) {
        this.forwarding = forwarding;
        this.local = local;
        forwarding.accept(FETCH, OfSplit.class, (owner, asked, caller) -> {
            Cancellation cancellation = new Cancellation();
            caller.onEnd(cancellation::cancel);
            ForwardedRead.sendRows(local.fetch(asked.table(), asked.fetch(), cancellation), caller, allocator);
        });
        plan = new OwnerCall<>(
                forwarding,
                new PeerCall<>("plan-read", ReadRequest.class, PlanOutline.class),
                (owner, request) -> local.plan(request));
        statistics = new OwnerCall<>(
                forwarding,
                new PeerCall<>("read-statistics", Estimate.class, Statistics.class),
                (owner, asked) -> local.statistics(asked.table(), asked.filters()));
        renew = new OwnerCall<>(
                forwarding,
                new PeerCall<>("renew-read-lease", OfLease.class, Boolean.class),
                (owner, asked) -> local.renew(asked.table(), asked.lease()));
        release = new OwnerCall<>(
                forwarding, new PeerCall<>("release-read-lease", OfLease.class, Boolean.class), (owner, asked) -> {
                    local.release(asked.table(), asked.lease());
                    return true;
                });
    }

    @Override
    public PlanOutline plan(ReadRequest request) {
        return ask(request.table(), plan, request);
    }

    @Override
    public Statistics statistics(TableDefinition table, List<Filter> filters) {
        return ask(table, statistics, new Estimate(table, filters));
    }

    @Override
    public boolean renew(TableDefinition table, String lease) {
        return ask(table, renew, new OfLease(table, lease));
    }

    @Override
    public void release(TableDefinition table, String lease) {
        ask(table, release, new OfLease(table, lease));
    }

    @Override
    public BatchStream fetch(TableDefinition table, Fetch fetch, Cancellation cancellation) {
        return forwarding
                .routes()
                .toTable(
                        table.id(),
                        owner -> forwarding.at(owner, () -> local.fetch(table, fetch, cancellation)),
                        (node, group) -> new ForwardedRows(
                                new ForwardedRead(forwarding.open(node, group, FETCH, new OfSplit(table, fetch))),
                                cancellation));
    }

    /** All that a lost owner can have done is to take a pin, which is lost with it. */
    private <Q, A> A ask(TableDefinition table, OwnerCall<Q, A> call, Q question) {
        return forwarding
                .routes()
                .toTable(
                        table.id(),
                        call.here(question),
                        (node, group) ->
                                OwnerLink.harmless(() -> call.there(question).at(node, group)));
    }
}
