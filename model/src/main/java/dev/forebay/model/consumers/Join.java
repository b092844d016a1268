package dev.forebay.model.consumers;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;

/**
 * A member's wish to be in a group's next generation.
 *
 * @param protocolType must be the same for all members
 * @param newcomer whether it holds nothing of the group's. Any other must still be a member.
 */
public record Join(String group, String protocolType, GroupMember member, boolean newcomer) {
    /** For asking again. Two that claim one instance would otherwise go on replacing each other. */
    public Join again() {
        return new Join(group, protocolType, member, false);
    }

    public void check() {
        GroupLimits.checkGroup(group);
        GroupLimits.checkName("A member's id", member.id());
        if (!member.instance().isEmpty()) {
            GroupLimits.checkName("A static member's name", member.instance());
        }
        if (!GroupLimits.isSession(member.sessionMillis()) || member.rebalanceMillis() <= 0) {
            throw new ForebayException(
                    ErrorCode.INVALID_ARGUMENT,
                    "A member's session time-out must be from %d s to %d minutes, and its time for a rebalance above 0"
                            .formatted(GroupLimits.MIN_SESSION.toSeconds(), GroupLimits.MAX_SESSION.toMinutes()));
        }
        if (!GroupLimits.isName(protocolType)
                || member.protocols().isEmpty()
                || member.protocols().size() > GroupLimits.MAX_PROTOCOLS) {
            throw new ForebayException(
                    ErrorCode.INCOMPATIBLE_MEMBER,
                    "A member must name a protocol type and from 1 to %d protocols"
                            .formatted(GroupLimits.MAX_PROTOCOLS));
        }
    }
}
