package dev.forebay.e2e.engines;

import org.junit.platform.suite.api.SelectPackages;
import org.junit.platform.suite.api.Suite;

/** Keeps this package's tests in one JVM, where they share one server and one of each engine. */
@Suite(failIfNoTests = false) // --quick leaves all of them out.
@SelectPackages("dev.forebay.e2e.engines")
class EnginesSuite {}
