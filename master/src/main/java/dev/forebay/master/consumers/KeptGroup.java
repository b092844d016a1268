package dev.forebay.master.consumers;

import dev.forebay.model.consumers.Roster;

/**
 * What the master keeps of a group besides its offsets.
 *
 * @param assignedAt the number of the last decision before its members were last given their shares
 * @param nextTable the id that the next table was to get then
 * @param usedMicros its last commit or its last member's leaving; 0 while that is unknown, as in a copy
 */
record KeptGroup(Roster roster, long assignedAt, long nextTable, long usedMicros) {
    static KeptGroup unused(String name) {
        return new KeptGroup(Roster.empty(name), 0, 0, 0);
    }

    KeptGroup with(Roster next) {
        return new KeptGroup(next, assignedAt, nextTable, usedMicros);
    }

    KeptGroup assignedIn(Surroundings now) {
        return new KeptGroup(roster, now.decided(), now.nextTableId().value(), usedMicros);
    }

    KeptGroup usedAt(long micros) {
        return new KeptGroup(roster, assignedAt, nextTable, Math.max(usedMicros, micros));
    }

    boolean hasMembers() {
        return !roster.members().isEmpty();
    }
}
