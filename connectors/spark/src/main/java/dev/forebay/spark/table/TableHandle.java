package dev.forebay.spark.table;

import dev.forebay.client.ForebayClient;
import dev.forebay.client.wire.Json;
import dev.forebay.model.table.DefinitionJson;
import dev.forebay.model.table.TableDefinition;
import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A server's address and one version of a table's definition, in a form that can be sent to executors. */
public final class TableHandle implements Serializable {
    private static final long serialVersionUID = 1L;

    private final String url;
    private final byte[] json;
    private transient volatile @Nullable TableDefinition definition;

    public TableHandle(String url, TableDefinition definition) {
        this.url = url;
        this.json = Json.write(DefinitionJson.write(definition));
        this.definition = definition;
    }

    public String url() {
        return url;
    }

    /** Shared by the whole JVM: never close it. */
    public ForebayClient client() {
        return Clients.of(url);
    }

    public TableDefinition definition() {
        TableDefinition known = definition;
        if (known == null) {
            known = DefinitionJson.read(Json.read(json));
            definition = known;
        }
        return known;
    }

    /** As the client takes it. */
    public String name() {
        return definition().name().toString();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TableHandle handle
                && url.equals(handle.url)
                && definition().id().equals(handle.definition().id())
                && definition().schemaVersion() == handle.definition().schemaVersion();
    }

    @Override
    public int hashCode() {
        return Objects.hash(url, definition().id());
    }
}
