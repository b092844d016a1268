package dev.forebay.e2e.cases;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.e2e.harness.Launcher;
import dev.forebay.e2e.harness.ServerExtension;
import dev.forebay.e2e.harness.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Runs the {@code .cases} files, or the one that {@code -Dcases} names, in each {@link Mode}. */
@ExtendWith(ServerExtension.class)
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class CasesTest {
    @TestFactory
    Stream<DynamicTest> withRowsInMemory(ServerProcess server) throws IOException {
        return run(Mode.MEMORY, server);
    }

    @TestFactory
    @Tag("slow")
    Stream<DynamicTest> withAFlushAfterEachStep(ServerProcess server) throws IOException {
        return run(Mode.FLUSH, server);
    }

    @TestFactory
    @Tag("slow")
    Stream<DynamicTest> withACompactionAfterEachStep(ServerProcess server) throws IOException {
        return run(Mode.COMPACT, server);
    }

    @TestFactory
    @Tag("slow")
    Stream<DynamicTest> withACrashAfterEachStep(ServerProcess server) throws IOException {
        return run(Mode.CRASH, server);
    }

    @TestFactory
    @Tag("slow")
    Stream<DynamicTest> withAMixOfThem(ServerProcess server) throws IOException {
        return run(Mode.MIXED, server);
    }

    @Test
    void aCaseThatIsWrongFailsAtItsLine(ServerProcess server, @TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("wrong.cases"), """
                case A row too few
                query VALUES (1), (1)
                  1
                case Rows out of order
                query FROM range(2) ORDER BY 1
                  1
                  0
                case No refusal
                refuse - sql SELECT 1
                case Another refusal
                refuse elsewhere sql FROM @absent
                """);
        List<CaseRun> runs = CaseRun.runAll(Case.read(List.of(file)), Mode.MEMORY, 1, server);

        assertThat(runs)
                .zipSatisfy(
                        List.of(2, 5, 9, 11),
                        (run, line) -> assertThatThrownBy(run::checkPassed)
                                .hasMessageStartingWith("wrong.cases:" + line + ": "));
    }

    private static Stream<DynamicTest> run(Mode mode, ServerProcess server) throws IOException {
        List<Case> cases;
        try (Stream<Path> paths =
                Files.walk(Launcher.ROOT.resolve(System.getProperty("cases", "e2e/src/test/cases")))) {
            cases = Case.read(paths.filter(path -> path.toString().endsWith(".cases"))
                    .sorted()
                    .toList());
        }
        assertThat(cases).isNotEmpty();
        return CaseRun.runAll(cases, mode, Long.getLong("seed", 1), server).stream()
                .map(run -> DynamicTest.dynamicTest(run.title(), run::checkPassed));
    }
}
