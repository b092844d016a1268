package dev.forebay.gateway.kafka.api;

/** The library at the other end of a connection, as it names itself. Old ones do not, and have empty strings. */
public record ClientSoftware(String name, String version) {
    public static ClientSoftware of(Connection connection) {
        return connection.state(ClientSoftware.class, () -> new ClientSoftware("", ""));
    }
}
