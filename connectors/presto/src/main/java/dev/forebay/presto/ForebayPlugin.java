package dev.forebay.presto;

import com.facebook.presto.spi.Plugin;
import com.facebook.presto.spi.connector.ConnectorFactory;
import java.util.List;

/** What Presto finds in the plugin folder. */
public final class ForebayPlugin implements Plugin {
    @Override
    public Iterable<ConnectorFactory> getConnectorFactories() {
        return List.of(new ForebayConnectorFactory());
    }
}
