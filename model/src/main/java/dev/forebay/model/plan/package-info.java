/** A read that engines divide among their workers: requests, plans, splits and leases. */
@NullMarked
package dev.forebay.model.plan;

import org.jspecify.annotations.NullMarked;
