package dev.forebay.flink.catalog;

import dev.forebay.flink.table.ConnectorOptions;
import dev.forebay.model.table.TableName;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.factories.CatalogFactory;
import org.apache.flink.table.factories.FactoryUtil;

/** {@code CREATE CATALOG name WITH ('type' = 'forebay', 'url' = ...)}. */
public final class ForebayCatalogFactory implements CatalogFactory {
    private static final ConfigOption<String> DEFAULT_DATABASE =
            ConfigOptions.key("default-database").stringType().defaultValue(TableName.DEFAULT_DATABASE);

    @Override
    public String factoryIdentifier() {
        return ConnectorOptions.IDENTIFIER;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(ConnectorOptions.URL);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of(DEFAULT_DATABASE);
    }

    @Override
    public Catalog createCatalog(Context context) {
        FactoryUtil.CatalogFactoryHelper helper = FactoryUtil.createCatalogFactoryHelper(this, context);
        helper.validate();
        return new ForebayCatalog(
                context.getName(),
                helper.getOptions().get(ConnectorOptions.URL),
                helper.getOptions().get(DEFAULT_DATABASE));
    }
}
