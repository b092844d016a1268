package dev.forebay.lake.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.lake.SideFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class WarmHeadFileTest {
    @Test
    void onlyTheStartOfALargeFileIsCached() throws IOException {
        List<String> writes = new ArrayList<>();
        WarmHeadFile file = new WarmHeadFile(new SideFiles.Sink() {
            @Override
            public void write(ByteBuffer bytes) {
                writes.add("warm");
            }

            @Override
            public void writeCold(ByteBuffer bytes) {
                writes.add("cold");
            }
        });
        for (int piece = 0; piece < 4; piece++) {
            file.write(ByteBuffer.allocate(8 << 20));
        }

        assertThat(writes).containsExactly("warm", "warm", "cold", "cold");
        assertThat(file.position()).isEqualTo(32 << 20);
    }
}
