package dev.forebay.gateway.kafka.net;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The heap that all connections share for requests. It is given out in the order asked, so a large request is not starved. */
final class RequestMemory {
    private final long limitBytes;
    private final Deque<Share> waiting = new ArrayDeque<>();
    private long usedBytes;

    RequestMemory(long limitBytes) {
        this.limitBytes = limitBytes;
    }

    /** @param whenGranted runs later, on any thread, if the share is not granted at once */
    synchronized Share ask(int bytes, Runnable whenGranted) {
        Share share = new Share(bytes, whenGranted);
        if (bytes == 0 || (waiting.isEmpty() && fits(share))) {
            grant(share);
        } else {
            waiting.add(share);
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
        share.granted = true;
    }

    private synchronized List<Share> giveBack(Share share) {
        if (share.granted) {
            usedBytes -= share.bytes;
            share.granted = false;
        } else {
            waiting.remove(share);
        }
        List<Share> granted = new ArrayList<>();
        while (!waiting.isEmpty() && fits(waiting.getFirst())) {
            grant(waiting.getFirst());
            granted.add(waiting.removeFirst());
        }
        return granted;
    }

    /** The memory of one request. */
    final class Share {
        private final int bytes;
        private final Runnable whenGranted;
        private volatile boolean granted;

        private Share(int bytes, Runnable whenGranted) {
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
