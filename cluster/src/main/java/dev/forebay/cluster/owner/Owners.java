package dev.forebay.cluster.owner;

import java.util.List;
import java.util.Optional;

/** The groups that this node serves just now. */
public interface Owners {
    Optional<Owner> of(int group);

    List<Owner> all();
}
