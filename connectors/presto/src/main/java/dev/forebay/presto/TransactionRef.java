package dev.forebay.presto;

import com.facebook.presto.spi.connector.ConnectorTransactionHandle;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.UUID;

/** Names one of Presto's transactions. */
public record TransactionRef(@JsonProperty("id") UUID id) implements ConnectorTransactionHandle {
    @JsonCreator
    public TransactionRef {}
}
