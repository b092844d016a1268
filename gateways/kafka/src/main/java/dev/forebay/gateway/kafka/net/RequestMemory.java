package dev.forebay.gateway.kafka.net;

import dev.forebay.model.session.FairPlaces;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The heap that all connections share for requests. It is given out in the order asked, so a large request is not starved,
 * but to no holder past its share, so the producers of a table that is held back leave room for the others.
 */
final class RequestMemory {
    private final long limitBytes;
    private final Deque<Share> waiting = new ArrayDeque<>();
    private final Map<String, Long> heldBytes = new HashMap<>();
    private long usedBytes;

    RequestMemory(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** @param whenGranted runs later, on any thread, if the share is not granted at once */
    synchronized Share ask(String holder, int bytes, Runnable whenGranted) {
        Share share = new Share(holder, bytes, whenGranted);
        if (bytes == 0) {
            share.granted = true;
        } else {
            waiting.add(share);
            // Nothing has been freed, so no earlier one can fit now.
            grantWhatFits();
        }
        return share;
    }

    synchronized long usedBytes() {
        return usedBytes;
    }

    private boolean fits(Share share) {
        return usedBytes == 0 || usedBytes + share.bytes <= limitBytes;
    }

    private void grant(Share share) {
        usedBytes += share.bytes;
        heldBytes.merge(share.holder, (long) share.bytes, Long::sum);
        share.granted = true;
    }

    private synchronized List<Share> giveBack(Share share) {
        if (share.granted) {
            usedBytes -= share.bytes;
            heldBytes.computeIfPresent(share.holder, (unused, held) -> held == share.bytes ? null : held - share.bytes);
            share.granted = false;
        } else {
            waiting.remove(share);
        }
        return grantWhatFits();
    }

    /** Passes over those whose holder has its share, and stops at the first other that does not fit. */
    private List<Share> grantWhatFits() {
        List<Share> granted = new ArrayList<>();
        Set<String> passed = new HashSet<>();
        for (Iterator<Share> next = waiting.iterator(); next.hasNext(); ) {
            Share share = next.next();
            long held = heldBytes.getOrDefault(share.holder, 0L);
            if (passed.contains(share.holder)
                    || (held > 0 && !FairPlaces.isWithinShare(held, limitBytes - usedBytes - share.bytes))) {
                passed.add(share.holder);
            } else if (fits(share)) {
                next.remove();
                grant(share);
                granted.add(share);
            } else {
                break;
            }
        }
        return granted;
    }

    /** The memory of one request. */
    final class Share {
        private final String holder;
        private final int bytes;
        private final Runnable whenGranted;
        private volatile boolean granted;

        private Share(String holder, int bytes, Runnable whenGranted) {
            this.holder = holder;
            this.bytes = bytes;
            this.whenGranted = whenGranted;
        }

        boolean isGranted() {
            return granted;
        }

        int bytes() {
            return bytes;
        }

        /** Gives it back, or stops waiting for it. A repeat does nothing. */
        void release() {
            giveBack(this).forEach(next -> next.whenGranted.run());
        }
    }
}
