package dev.forebay.tableserver.shard;

import dev.forebay.model.service.ViewStatus;
import dev.forebay.tableserver.Bookmark;

/** How a table that is fed from elsewhere stands. Only the log's thread moves its bookmark. */
public final class Feed {
    private volatile Bookmark bookmark;
    private volatile ViewStatus status = new ViewStatus(ViewStatus.State.WAITING, "", 0);

    Feed(Bookmark bookmark) {
        this.bookmark = bookmark;
    }

    public Bookmark bookmark() {
        return bookmark;
    }

    void moveTo(Bookmark next) {
        bookmark = next;
    }

    public ViewStatus status() {
        return status;
    }

    /** A paused view stays so while it tries again, and the same news keeps its first time. */
    public void report(ViewStatus next) {
        boolean triesAgain = status.state() == ViewStatus.State.PAUSED
                && (next.state() == ViewStatus.State.BUILDING || next.state() == ViewStatus.State.FOLLOWING);
        boolean isSame = next.state() == status.state()
                && next.reason().equals(status.reason())
                && next.behind() == status.behind();
        status = triesAgain || isSame ? status : next;
    }
}
