package dev.forebay.model.plan;

import dev.forebay.model.service.Backend;

/** A backend that also serves engines, which read a table's files themselves. */
public interface PlanningBackend extends Backend {
    PlanService plans();
}
