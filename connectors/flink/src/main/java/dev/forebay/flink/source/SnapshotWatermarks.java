package dev.forebay.flink.source;

import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkAlignmentParams;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkGeneratorSupplier;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** A table's watermarks, held back while its snapshot is read. Its rows come in no order, so most would be late. */
record SnapshotWatermarks(WatermarkStrategy<RowData> declared, WatermarkHold hold)
        implements WatermarkStrategy<RowData> {
    @Override
    public WatermarkGenerator<RowData> createWatermarkGenerator(WatermarkGeneratorSupplier.Context context) {
        return new Generator(declared.createWatermarkGenerator(context), hold);
    }

    @Override
    public WatermarkAlignmentParams getAlignmentParameters() {
        return declared.getAlignmentParameters();
    }

    /** Flink makes one for each split and one for the subtask. Any of them could mark the subtask as idle. */
    private static final class Generator implements WatermarkGenerator<RowData> {
        private final WatermarkGenerator<RowData> declared;
        private final WatermarkHold hold;
        private boolean released;

        Generator(WatermarkGenerator<RowData> declared, WatermarkHold hold) {
            this.declared = declared;
            this.hold = hold;
        }

        @Override
        public void onEvent(RowData row, long timestamp, WatermarkOutput output) {
            if (row.getRowKind() == RowKind.DELETE) {
                // It may have only its key, and so no time.
                return;
            }
            if (hold.isOver()) {
                release(output);
                declared.onEvent(row, timestamp, output);
            } else {
                declared.onEvent(row, timestamp, hold);
                declared.onPeriodicEmit(hold);
            }
        }

        @Override
        public void onPeriodicEmit(WatermarkOutput output) {
            if (hold.isOver()) {
                release(output);
                declared.onPeriodicEmit(output);
            }
        }

        private void release(WatermarkOutput output) {
            if (!released && hold.greatest() > Long.MIN_VALUE) {
                output.emitWatermark(new Watermark(hold.greatest()));
            }
            released = true;
        }
    }
}
