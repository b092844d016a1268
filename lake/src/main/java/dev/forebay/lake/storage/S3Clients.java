package dev.forebay.lake.storage;

import java.net.URI;
import java.time.Duration;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.http.apache.ApacheHttpClient;
import software.amazon.awssdk.http.apache.ProxyConfiguration;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** Makes a client that is told everything, so that it asks no profile file, proxy or instance metadata service. */
final class S3Clients {
    private static final int ATTEMPTS = 3;
    private static final int CONNECTIONS = 128;

    private S3Clients() {}

    static S3Client of(StorageSettings settings) {
        StorageSettings.S3 s3 = settings.s3();
        Duration timeout = settings.timeout();
        AwsCredentials credentials = s3.sessionToken().isEmpty()
                ? AwsBasicCredentials.create(s3.accessKey(), s3.secretKey())
                : AwsSessionCredentials.create(s3.accessKey(), s3.secretKey(), s3.sessionToken());
        return S3Client.builder()
                .endpointOverride(URI.create(s3.endpoint()))
                .region(Region.of(s3.region()))
                .forcePathStyle(s3.pathStyle())
                .credentialsProvider(StaticCredentialsProvider.create(credentials))
                .defaultsMode(DefaultsMode.STANDARD)
                .httpClientBuilder(ApacheHttpClient.builder()
                        .maxConnections(CONNECTIONS)
                        .connectionTimeout(timeout)
                        .socketTimeout(timeout)
                        .expectContinueEnabled(false)
                        .proxyConfiguration(ProxyConfiguration.builder()
                                .useEnvironmentVariableValues(false)
                                .build()))
                .overrideConfiguration(client -> client.apiCallTimeout(timeout)
                        .defaultProfileFile(ProfileFile.aggregator().build())
                        .retryStrategy(AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                .maxAttempts(ATTEMPTS)
                                .build()))
                .build();
    }
}
