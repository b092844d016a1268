package dev.forebay.spark.read;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.WritableUtils;
import org.junit.jupiter.api.Test;

/** The openers here reach no storage: they only tell whether they were called, and with which path. */
class HadoopFilesTest {
    @Test
    void triesS3OnlyWithCredentialsThatSomebodySet() {
        assertThat(pathOf("s3a://lake/t/f", "fs.s3a.bucket.other.access.key")).isEmpty();
        assertThat(pathOf("s3a://lake/t/f", "fs.s3a.bucket.lake.access.key")).contains("/t/f");
        assertThat(pathOf("s3a://lake/t/f", "fs.s3a.aws.credentials.provider")).contains("/t/f");
    }

    @Test
    void takesALocationLetterForLetter() {
        assertThat(pathOf("/t/p=a%3Ab é#?/f", "unrelated")).contains("/t/p=a%3Ab é#?/f");
    }

    /** With the settings sent as a broadcast sends them. */
    private static Optional<String> pathOf(String location, String setting) {
        Configuration settings = new Configuration();
        settings.set(setting, "given");
        return new HadoopFiles(WritableUtils.clone(settings, settings))
                .attempt(location, (path, hadoop) -> path.toUri().getPath());
    }
}
