package dev.forebay.spark.write;

import org.apache.spark.sql.SparkSession;

/** The analyzer's rule that gives each INSERT into a wide table the option {@link ForebayWriteBuilder#OMITTED}. */
public interface InsertRule {
    static boolean isIn(SparkSession session) {
        return session.sessionState().analyzer().extendedResolutionRules().exists(InsertRule.class::isInstance);
    }
}
