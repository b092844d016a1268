package dev.forebay.gateway.flight;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;

/** Passes a loopback port's connections on to another. It counts what clients send, and can hold it as a paused node does. */
final class Doorway implements AutoCloseable {
    final AtomicLong bytesIn = new AtomicLong();

    private final ServerSocket listener;
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private volatile CompletableFuture<Void> open = CompletableFuture.completedFuture(null);

    Doorway(int port, int target) throws IOException {
        listener = new ServerSocket(port, 50, InetAddress.getLoopbackAddress());
        start(() -> {
            while (!listener.isClosed()) {
                Socket client = listener.accept();
                Socket server = new Socket(InetAddress.getLoopbackAddress(), target);
                sockets.addAll(List.of(client, server));
                start(() -> pass(client, server, bytesIn));
                start(() -> pass(server, client, new AtomicLong()));
            }
            return null;
        });
    }

    void pause() {
        open = new CompletableFuture<>();
    }

    void resume() {
        open.complete(null);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        for (Socket socket : sockets) {
            socket.close();
        }
        resume();
    }

    private Void pass(Socket from, Socket to, AtomicLong count) throws IOException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            byte[] buffer = new byte[1 << 16];
            for (int read = from.getInputStream().read(buffer);
                    read >= 0;
                    read = from.getInputStream().read(buffer)) {
                open.join();
                count.addAndGet(read);
                to.getOutputStream().write(buffer, 0, read);
            }
            return null;
        }
    }

    /** Each task ends when its socket is closed. */
    private static void start(Callable<Void> task) {
        Thread thread = new Thread(new FutureTask<>(task));
        thread.setDaemon(true);
        thread.start();
    }
}
