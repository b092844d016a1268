package dev.forebay.cluster.owner;

import dev.forebay.model.service.NodeAddress;
import dev.forebay.model.table.TableId;
import java.util.function.Function;

/**
 * Runs a step where a group or a table is served: {@code here} if that is this node, and else {@code there}. While the
 * step ends in {@code NOT_OWNER} it learns the route anew and repeats it, for 30 s at most; then it gives {@code UNAVAILABLE}.
 */
public interface Routes {
    <T> T toGroup(int group, Function<Owner, T> here, There<T> there);

    /** Gives {@code NOT_FOUND} if the table is gone. */
    <T> T toTable(TableId table, Function<Owner, T> here, There<T> there);

    /** The step on another node, which is asked as the owner of {@code group}. */
    interface There<T> {
        T at(NodeAddress node, int group);
    }
}
