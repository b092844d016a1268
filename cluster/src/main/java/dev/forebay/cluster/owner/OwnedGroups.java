package dev.forebay.cluster.owner;

import dev.forebay.master.TableKeeper;
import dev.forebay.model.error.ForebayException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;

/** The owners of one node, which come and go as it leads their groups. */
public final class OwnedGroups implements Owners {
    private final Map<Integer, GroupOwner> owners = new ConcurrentSkipListMap<>();

    public void add(GroupOwner owner) {
        owners.put(owner.group(), owner);
    }

    public void close(GroupOwner owner, ForebayException reason) {
        owners.remove(owner.group(), owner);
        owner.close(reason);
    }

    @Override
    public Optional<Owner> of(int group) {
        return Optional.ofNullable(owners.get(group));
    }

    @Override
    public List<Owner> all() {
        return List.copyOf(owners.values());
    }

    public List<TableKeeper> keepers() {
        return owners.values().stream().map(GroupOwner::keeper).toList();
    }
}
