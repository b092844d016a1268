package dev.forebay.model.consumers;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.Optional;

/**
 * Who calls about a group, and in which generation it believes to be.
 *
 * @param instance empty unless it is a static member
 */
public record GroupCaller(String group, String member, String instance, int generation) {
    /** No member: a reset, or a reader that chooses its own shards. */
    public static GroupCaller outsider(String group) {
        return new GroupCaller(group, "", "", -1);
    }

    public boolean claimsMembership() {
        return generation >= 0 || !member.isEmpty();
    }

    /**
     * Refuses one that the group no longer has.
     *
     * @param holder the id of the member that has this caller's instance
     */
    public void checkIsMember(boolean known, Optional<String> holder) {
        if (holder.filter(id -> !id.equals(member)).isPresent()) {
            throw new ForebayException(
                    ErrorCode.MEMBER_REPLACED,
                    "A newer member of group '%s' has taken the name '%s'".formatted(group, instance));
        }
        if (!known) {
            throw new ForebayException(
                    ErrorCode.UNKNOWN_MEMBER,
                    "Group '%s' has no member '%.200s': it has left, or was removed for being silent or late"
                            .formatted(group, member));
        }
    }

    public void checkGeneration(int present) {
        if (generation != present) {
            throw new ForebayException(
                    ErrorCode.STALE_GENERATION,
                    "Group '%s' is in generation %d, not %d, so this member's shards may be another's"
                            .formatted(group, present, generation));
        }
    }
}
