package dev.forebay.cluster.owner;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.util.List;
import java.util.Optional;

/** The groups that this node serves just now. */
public interface Owners {
    Optional<Owner> of(int group);

    List<Owner> all();

    default Owner get(int group) {
        return of(group)
                .orElseThrow(() -> new ForebayException(ErrorCode.NOT_OWNER, "Group " + group + " is not served here"));
    }
}
