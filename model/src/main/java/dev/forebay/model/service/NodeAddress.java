package dev.forebay.model.service;

/** Where a node is found. {@code port} is its HTTP port, and its other ports follow that one. */
public record NodeAddress(String host, int port) {
    public int flightPort() {
        return port + 1;
    }

    public int workerPort() {
        return port + 5;
    }

    public int logPort() {
        return port + 6;
    }

    public int peerPort() {
        return port + 7;
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
