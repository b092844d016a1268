package dev.forebay.tableserver.flush;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.lake.DataFile;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FlushFilesTest {
    @ParameterizedTest
    @CsvSource({"0, 0, false", "0, 1024, false", "0, 1025, true", "5000, 11024, false", "5000, 11025, true"})
    void aStreamOutrunsCompactionOnceItsLogsDwarfTheBaseFiles(long baseMib, long logMib, boolean outruns) {
        assertThat(FlushFiles.outrunsCompaction(List.of(file(false, baseMib), file(true, logMib))))
                .isEqualTo(outruns);
    }

    private static DataFile file(boolean isLog, long mib) {
        return new DataFile("", "group", "path", isLog, 1, 0, mib << 20, 1);
    }
}
