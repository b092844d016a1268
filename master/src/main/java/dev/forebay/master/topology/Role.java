package dev.forebay.master.topology;

import java.util.Locale;

/** What a node of a cluster does. */
public enum Role {
    MASTER,
    TABLE_SERVER,
    WORKER;

    /** As {@code --roles} spells it. */
    public String spelled() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
