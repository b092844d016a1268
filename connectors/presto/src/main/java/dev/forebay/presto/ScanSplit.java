package dev.forebay.presto;

import com.facebook.presto.spi.ConnectorSplit;
import com.facebook.presto.spi.HostAddress;
import com.facebook.presto.spi.NodeProvider;
import com.facebook.presto.spi.SplitWeight;
import com.facebook.presto.spi.schedule.NodeSelectionStrategy;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.forebay.model.plan.Split;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** A split of the read plan, on its way to any worker. */
public record ScanSplit(
        @JsonProperty("encoded") byte[] encoded,
        @JsonProperty("storedBytes") long storedBytes) implements ConnectorSplit {
    static final long FULL_BYTES = 64L << 20;

    /** Keeps a worker from queueing more than twenty small splits in the place of one. */
    private static final double LEAST_WEIGHT = 0.05;

    @JsonCreator
    public ScanSplit {}

    static ScanSplit of(Split split) {
        return new ScanSplit(split.toBytes(), split.bytes());
    }

    Split decode() {
        return Split.fromBytes(encoded);
    }

    @Override
    public NodeSelectionStrategy getNodeSelectionStrategy() {
        return NodeSelectionStrategy.NO_PREFERENCE;
    }

    @Override
    public List<HostAddress> getPreferredNodes(NodeProvider nodes) {
        return List.of();
    }

    @Override
    public Map<String, String> getInfoMap() {
        return Map.of("storedBytes", Long.toString(storedBytes));
    }

    @Override
    @SuppressWarnings("deprecation") // The interface still demands it.
    public Object getInfo() {
        return getInfoMap();
    }

    @Override
    public OptionalLong getSplitSizeInBytes() {
        return OptionalLong.of(storedBytes);
    }

    @Override
    public SplitWeight getSplitWeight() {
        return SplitWeight.fromProportion(Math.min(1, Math.max(LEAST_WEIGHT, (double) storedBytes / FULL_BYTES)));
    }
}
