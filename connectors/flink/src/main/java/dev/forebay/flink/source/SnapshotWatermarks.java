package dev.forebay.flink.source;

import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkAlignmentParams;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkGeneratorSupplier;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.table.data.RowData;

/**
 * A table's watermarks, held back while its snapshot is read. The snapshot's rows come in no order, so most of them would
 * be late. The reader marks them by their record's timestamp, which SQL does not use, and leaves the last one unmarked.
 */
record SnapshotWatermarks(WatermarkStrategy<RowData> declared) implements WatermarkStrategy<RowData> {
    static final long HELD = Long.MIN_VALUE + 1;

    @Override
    public WatermarkGenerator<RowData> createWatermarkGenerator(WatermarkGeneratorSupplier.Context context) {
        return new Generator(declared.createWatermarkGenerator(context));
    }

    @Override
    public WatermarkAlignmentParams getAlignmentParameters() {
        return declared.getAlignmentParameters();
    }

    /** While it holds, it stands in as the declared generator's output. */
    private static final class Generator implements WatermarkGenerator<RowData>, WatermarkOutput {
        private final WatermarkGenerator<RowData> declared;
        private boolean holding;
        private long greatestHeld = Long.MIN_VALUE;

        Generator(WatermarkGenerator<RowData> declared) {
            this.declared = declared;
        }

        @Override
        public void onEvent(RowData row, long timestamp, WatermarkOutput output) {
            if (timestamp == HELD) {
                holding = true;
                declared.onEvent(row, timestamp, this);
                declared.onPeriodicEmit(this);
                return;
            }
            if (holding) {
                holding = false;
                output.emitWatermark(new Watermark(greatestHeld));
            }
            declared.onEvent(row, timestamp, output);
        }

        @Override
        public void onPeriodicEmit(WatermarkOutput output) {
            if (!holding) {
                declared.onPeriodicEmit(output);
            }
        }

        @Override
        public void emitWatermark(Watermark watermark) {
            greatestHeld = Math.max(greatestHeld, watermark.getTimestamp());
        }

        /** A snapshot is never idle, however slow it is. */
        @Override
        public void markIdle() {}

        @Override
        public void markActive() {}
    }
}
