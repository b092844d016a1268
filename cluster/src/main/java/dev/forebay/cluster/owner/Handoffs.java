package dev.forebay.cluster.owner;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.tableserver.shard.Handover;

/** What the owner of a moving table asks of the group that gets it. */
public interface Handoffs {
    /** Of a single node. */
    Handoffs NOWHERE = new Handoffs() {
        @Override
        public void deliver(int group, Handover handover) {
            awaitServing(group);
        }

        @Override
        public void awaitServing(int group) {
            throw new ForebayException(ErrorCode.UNSUPPORTED, "A single node has no other group to move a table to");
        }
    };

    /** Returns once the group's log holds the handover. */
    void deliver(int group, Handover handover);

    /** Returns once the group serves every table that the master has given it. */
    void awaitServing(int group);
}
