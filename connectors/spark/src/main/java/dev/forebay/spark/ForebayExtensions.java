package dev.forebay.spark;

import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** What a catalog alone cannot do. Spark finds it in the jar by itself; PySpark needs it in {@code spark.sql.extensions}. */
public final class ForebayExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit>
        implements SparkSessionExtensionsProvider {
    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
        extensions.injectResolutionRule(session -> new WideInserts());
        return BoxedUnit.UNIT;
    }
}
