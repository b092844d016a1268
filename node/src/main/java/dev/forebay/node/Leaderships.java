package dev.forebay.node;

import dev.forebay.cluster.consumers.RoutedMembers;
import dev.forebay.cluster.decisions.DecisionService;
import dev.forebay.cluster.owner.GroupOwner;
import dev.forebay.cluster.owner.Handoffs;
import dev.forebay.cluster.transactions.TransactionTimeouts;
import dev.forebay.lake.hudi.HudiLake;
import dev.forebay.log.Journal;
import dev.forebay.log.ReplicatedLogs;
import dev.forebay.master.state.Decisions;
import dev.forebay.master.state.GroupDecisions;
import dev.forebay.master.state.MasterLog;
import dev.forebay.master.topology.Group;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.NodeAddress;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns each log that this node comes to lead into the master's log, or into an owner of a group. */
final class Leaderships implements ReplicatedLogs.Leading {
    private static final Logger LOG = LoggerFactory.getLogger(Leaderships.class);

    private final Groundwork ground;
    private final Seeds seeds;
    private final Self self;
    private final Decisions decisions;
    private final DecisionService masters;
    private final RoutedMembers consumers;
    private final Handoffs handoffs;

    record Self(String id, NodeAddress address) {}

    Leaderships(
            Groundwork ground,
            Seeds seeds,
            Self self,
            Decisions decisions,
            DecisionService masters,
            RoutedMembers consumers,
            Handoffs handoffs) {
        this.ground = ground;
        this.seeds = seeds;
        this.self = self;
        this.decisions = decisions;
        this.masters = masters;
        this.consumers = consumers;
        this.handoffs = handoffs;
    }

    @Override
    public AutoCloseable lead(int log, Journal journal) {
        if (seeds.plant(log, journal)) {
            return () -> {};
        }
        Parts parts = new Parts();
        try {
            if (log < Group.FIRST) {
                MasterLog master = parts.own(new MasterLog(journal));
                parts.own(consumers.lead(master, ground.clock));
                parts.own(masters.lead(master, journal.term()));
                parts.own(new TransactionTimeouts(master, ground.clock));
                LOG.info("Leading the masters, in term {}", journal.term());
            } else {
                own(log, journal, parts);
            }
        } catch (RuntimeException | Error failure) {
            parts.closeAll().ifPresent(failure::addSuppressed);
            throw failure;
        }
        return parts::close;
    }

    private void own(int group, Journal journal, Parts parts) {
        GroupDecisions claimed = GroupDecisions.claim(decisions, group, self.id(), journal);
        HudiLake lake = parts.own(ground.lake.forOwner(group, journal::confirm));
        GroupOwner owner = new GroupOwner(
                claimed,
                journal,
                lake,
                handoffs,
                ground.means(self.address().toString(), ClusterParts.logFolder(ground)));
        ground.owners.add(owner);
        parts.own(() -> {
            ground.owners.close(
                    owner, new ForebayException(ErrorCode.NOT_OWNER, "Group " + group + " is changing its owner"));
            LOG.info("No longer serving group {}", group);
        });
        LOG.info("Serving group {}, in epoch {}", group, claimed.epoch());
    }
}
