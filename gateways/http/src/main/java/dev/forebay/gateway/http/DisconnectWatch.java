package dev.forebay.gateway.http;

import dev.forebay.model.service.Cancellation;
import java.io.IOException;
import java.time.Duration;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * Notices a client that goes away while it waits. Jetty does not read from an HTTP/1.1 connection while a request is
 * being handled, so nothing else would before the next write, and a query may compute for minutes without one.
 */
final class DisconnectWatch {
    private static final Duration INTERVAL = Duration.ofMillis(250);

    private final EndPoint connection;
    private final Scheduler scheduler;
    private final Cancellation cancellation;
    private Scheduler.@Nullable Task nextLook;
    private boolean stopped;
    private boolean tookBytes;

    DisconnectWatch(Request request, Cancellation cancellation) {
        connection = request.getConnectionMetaData().getConnection().getEndPoint();
        scheduler = request.getComponents().getScheduler();
        this.cancellation = cancellation;
    }

    /** Call only once the request's body has been read. */
    synchronized void start() {
        nextLook = scheduler.schedule(this::look, INTERVAL);
    }

    /** Call before the answer's last byte goes out, after which the client may send its next request. */
    synchronized void stop() {
        stopped = true;
        if (nextLook != null) {
            nextLook.cancel();
        }
    }

    /** A look may have swallowed a pipelined request. Closing the connection tells the client to send it again. */
    synchronized void closeIfDisturbed() {
        if (tookBytes) {
            connection.close();
        }
    }

    private void look() {
        if (hasGone()) {
            cancellation.cancel();
        }
    }

    private synchronized boolean hasGone() {
        if (stopped) {
            return false;
        }
        try {
            int read = connection.fill(BufferUtil.allocate(4096));
            tookBytes |= read > 0;
            if (read >= 0) {
                start();
            }
            return read < 0;
        } catch (IOException reset) {
            return true;
        }
    }
}
