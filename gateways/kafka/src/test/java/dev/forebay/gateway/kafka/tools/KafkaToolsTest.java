package dev.forebay.gateway.kafka.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.gateway.kafka.TestBroker;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The programs behind the scripts in Kafka's {@code bin}. */
@Tag("slow")
class KafkaToolsTest {
    @RegisterExtension
    static final TestBroker BROKER = new TestBroker();

    @TempDir
    Path folder;

    @Test
    void theConsoleToolsManageWriteAndReadATopic() throws Exception {
        tool("TopicCommand", "--create --topic notes --partitions 1 --config retention.ms=60000", "");
        assertThat(tool("TopicCommand", "--describe --topic notes", "").get(0))
                .contains("PartitionCount: 1", "retention.ms=60000");
        tool("ConsoleProducer", "--topic notes", "one\ntwo\n");
        assertThat(tool("consumer.ConsoleConsumer", "--topic notes --from-beginning --max-messages 2", ""))
                .containsSubsequence("one", "two");
        assertThat(tool("GetOffsetShell", "--topic notes", "")).containsExactly("notes:0:2");

        tool(
                "consumer.group.ConsumerGroupCommand",
                "--group late --topic notes --reset-offsets --to-offset 1 --execute",
                "");
        assertThat(tool("consumer.group.ConsumerGroupCommand", "--group late --describe", ""))
                .anyMatch(line -> line.matches("late +notes +0 +1 +2 +1 .*"));
    }

    @Test
    void thePerformanceToolsMoveEveryRecord() throws Exception {
        BROKER.createTopic("load", 4);
        assertThat(tool("ProducerPerformance", "--topic load --num-records 5000 --record-size 100 --throughput -1", ""))
                .anyMatch(line -> line.startsWith("5000 records sent"));
        assertThat(BROKER.sql("SELECT count(*), sum(octet_length(value)) FROM load"))
                .containsExactly("5000|500000");
        assertThat(tool("ConsumerPerformance", "--topic load --num-records 5000 --timeout 90000", ""))
                .anyMatch(line -> line.contains(", 5000, "));
    }

    private List<String> tool(String name, String arguments, String input) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-cp",
                System.getProperty("java.class.path"),
                "org.apache.kafka.tools." + name,
                "--bootstrap-server",
                BROKER.bootstrap()));
        command.addAll(List.of(arguments.split(" ", -1)));
        return new Program(folder).run(command, input);
    }
}
