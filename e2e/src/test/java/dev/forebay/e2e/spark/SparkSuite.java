package dev.forebay.e2e.spark;

import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/** Keeps this package's tests in one JVM, where they share one Spark. */
@Suite(failIfNoTests = false) // --quick leaves all of them out.
@SelectPackages("dev.forebay.e2e.spark")
class SparkSuite {}
