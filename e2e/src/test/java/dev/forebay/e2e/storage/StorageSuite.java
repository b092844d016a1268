package dev.forebay.e2e.storage;

import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/** Keeps this package's tests in one JVM, where they share one HDFS and one S3 server. */
@Suite(failIfNoTests = false) // --quick leaves all of them out.
@SelectPackages("dev.forebay.e2e.storage")
class StorageSuite {}
