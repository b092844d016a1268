package dev.forebay.lake.layout;

import dev.forebay.lake.DataFile;
import java.util.List;
import java.util.Set;

/**
 * What one cleaning does to the table's state. It is recorded before any file goes.
 *
 * @param upTo the states that commits completed by this time ended are given up
 * @param garbage the paths of replaced files that go
 * @param emptied the empty base files of partitions that go
 */
public record Clean(String upTo, Set<String> garbage, List<DataFile> emptied) {}
