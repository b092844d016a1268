package dev.forebay.gateway.kafka.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.gateway.kafka.TestBroker;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** librdkafka, which shares no code with the Java clients and speaks older versions. */
class KcatTest {
    @RegisterExtension
    static final TestBroker BROKER = new TestBroker();

    @TempDir
    Path folder;

    @Test
    void itListsReadsAndSeeksByTime() throws Exception {
        BROKER.createTopic("read", 1);
        BROKER.sql("""
                INSERT INTO read SELECT NULL, encode('v' || range), [{key: 'h', value: 'x'::BLOB}], to_timestamp(range)
                FROM range(1, 5)""");
        BROKER.sql("DELETE FROM read WHERE value = 'v4'::BLOB");
        assertThat(kcat("", "-L")).contains("  topic \"read\" with 1 partitions:");
        assertThat(kcat("", "-C -t read -e -Z -X check.crcs=true -f %o,%k,%s,%h,%T\\n"))
                .containsExactly(
                        "0,NULL,v1,h=x,1000", "1,NULL,v2,h=x,2000", "2,NULL,v3,h=x,3000", "3,NULL,v4,h=x,4000");
        assertThat(kcat("", "-Q -t read:0:1500")).containsExactly("read [0] offset 1");
        assertThat(kcat("", "-C -t read -e -o 4")).isEmpty();
    }

    @Test
    void itWritesRawAndTypedRecordsAndReadsThemInAGroup() throws Exception {
        BROKER.sql("CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR)");
        kcat("1:{\"id\":1,\"name\":\"Ada\"}\n2:{\"id\":2,\"name\":\"Bo\"}\n2:\n", "-P -t people -K: -Z");
        assertThat(BROKER.sql("SELECT * FROM people")).containsExactly("1|Ada");

        kcat("a\nb\n", "-P -t made -z zstd -X enable.idempotence=true");
        kcat("c\n", "-P -t made -X transactional.id=kcat");
        assertThat(kcat("", "-G readers -e -X auto.offset.reset=earliest made")).containsExactly("a", "b", "c");
        kcat("d\n", "-P -t made -X acks=0");
        assertThat(kcat("", "-G readers -c 1 made")).containsExactly("d");
    }

    @ParameterizedTest
    @CsvSource({"gzip,", "snappy,", "lz4,", "zstd,", "gzip,0.8.2", "snappy,0.9.0", "lz4,0.9.0"})
    void itCompressesWithEveryCodecEvenInTheOldestVersions(String codec, String oldBroker) throws Exception {
        String topic = codec + "-" + oldBroker;
        BROKER.createTopic(topic, 1, Map.of("max.message.bytes", "1000"));
        String fitsOnlyCompressed = "x".repeat(5000);
        String asOld = oldBroker == null ? "" : " -X api.version.request=false -X broker.version.fallback=" + oldBroker;

        kcat("k:" + fitsOnlyCompressed + "\n", "-P -K: -t " + topic + " -z " + codec + asOld);

        assertThat(BROKER.sql("SELECT decode(key), decode(value) FROM \"" + topic + "\""))
                .containsExactly("k|" + fitsOnlyCompressed);
    }

    private List<String> kcat(String input, String arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of("kcat", "-b", BROKER.bootstrap(), "-m", "60"));
        command.addAll(List.of(arguments.split(" ", -1)));
        return new Program(folder).run(command, input);
    }
}
