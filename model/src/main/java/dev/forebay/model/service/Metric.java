package dev.forebay.model.service;

import java.util.Map;

/**
 * One figure about a node, named as Prometheus names it: a counter if the name ends in {@code _total}, else a gauge.
 */
public record Metric(String name, String help, Map<String, String> labels, double value) {}
