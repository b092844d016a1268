package dev.forebay.sources.kafka;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import java.nio.file.FileSystemException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Asks a Kafka cluster about its topics. Closing it from another thread ends any wait. */
final class Brokers implements AutoCloseable {
    private final Admin admin;

    /** @param id differs once the topic has been deleted and made again */
    record Topic(String name, String id, int partitionCount) {
        List<TopicPartition> partitions() {
            return IntStream.range(0, partitionCount)
                    .mapToObj(partition -> new TopicPartition(name, partition))
                    .toList();
        }
    }

    Brokers(ClientSettings settings) {
        BrokerProbe.check(settings);
        try {
            admin = Admin.create(settings.ofAdmin());
        } catch (KafkaException failure) {
            throw explained(failure);
        }
    }

    /** With the likely fix. */
    static ForebayException explained(Throwable failure) {
        Throwable root = failure;
        while (root.getCause() != null && !(root instanceof AuthenticationException)) {
            root = root.getCause();
        }
        if (root instanceof SslAuthenticationException) {
            return new ForebayException(
                    ErrorCode.FORBIDDEN,
                    "TLS to Kafka fails; check the options 'kafka.ssl.*'. "
                            + Objects.requireNonNullElse(root.getCause(), root).getMessage());
        } else if (root instanceof AuthenticationException) {
            return new ForebayException(
                    ErrorCode.FORBIDDEN,
                    "Kafka refuses the login; check 'user', 'password' and 'kafka.sasl.mechanism'. "
                            + root.getMessage());
        } else if (root instanceof AuthorizationException) {
            return new ForebayException(
                    ErrorCode.FORBIDDEN,
                    "Kafka's user needs the rights Describe and Read on the topics. " + root.getMessage());
        } else if (root instanceof ConfigException) {
            return new ForebayException(
                    ErrorCode.INVALID_DEFINITION, "Kafka's client refuses a setting: " + root.getMessage());
        } else if (root instanceof GeneralSecurityException || root instanceof FileSystemException) {
            return new ForebayException(
                    ErrorCode.INVALID_DEFINITION,
                    "A key store or trust store cannot be read; check its file and password in 'kafka.ssl.*'. " + root);
        } else if (root instanceof TimeoutException) {
            return new ForebayException(
                    ErrorCode.UNAVAILABLE,
                    "Kafka does not answer in time; check 'kafka.security.protocol', which a login sets to SASL_SSL, and that its advertised listeners can be reached. "
                            + root.getMessage());
        }
        return new ForebayException(
                ErrorCode.UNAVAILABLE, "Kafka: " + failure.getMessage() + (root.equals(failure) ? "" : ": " + root));
    }

    List<String> names(Predicate<String> chosen) {
        return answer(admin.listTopics().names()).stream()
                .filter(chosen)
                .sorted()
                .toList();
    }

    /** Leaves out those that do not exist. */
    SortedMap<String, Topic> describe(Collection<String> names) {
        SortedMap<String, Topic> topics = new TreeMap<>();
        admin.describeTopics(names).topicNameValues().forEach((name, future) -> {
            try {
                TopicDescription found = future.get();
                topics.put(
                        name,
                        new Topic(
                                name,
                                String.valueOf(found.topicId()),
                                found.partitions().size()));
            } catch (ExecutionException failure) {
                if (!(failure.getCause() instanceof UnknownTopicOrPartitionException)) {
                    throw explained(Objects.requireNonNullElse(failure.getCause(), failure));
                }
            } catch (InterruptedException e) {
                throw ForebayException.interrupted(e);
            }
        });
        return topics;
    }

    /** Past all records, those of open transactions too. */
    Map<TopicPartition, Long> ends(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    }

    /** At the first open transaction, if there is one. */
    Map<TopicPartition, Long> stableEnds(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
    }

    Map<TopicPartition, Long> beginnings(Collection<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
    }

    /** Of the first records from this time on, or the ends. */
    Map<TopicPartition, Long> at(Collection<TopicPartition> partitions, Instant time) {
        // The ends first, or a record that comes between the two would be passed over.
        Map<TopicPartition, Long> found = stableEnds(partitions);
        offsets(partitions, OffsetSpec.forTimestamp(Math.max(0, time.toEpochMilli())), IsolationLevel.READ_COMMITTED)
                .forEach(
                        (partition, offset) -> found.merge(partition, offset, (end, first) -> first < 0 ? end : first));
        return found;
    }

    @Override
    public void close() {
        admin.close(Duration.ofMillis(1));
    }

    private Map<TopicPartition, Long> offsets(
            Collection<TopicPartition> partitions, OffsetSpec which, IsolationLevel isolation) {
        Map<TopicPartition, Long> found = new HashMap<>();
        if (!partitions.isEmpty()) {
            Map<TopicPartition, OffsetSpec> asked =
                    partitions.stream().collect(Collectors.toMap(partition -> partition, any -> which));
            answer(admin.listOffsets(asked, new ListOffsetsOptions(isolation)).all())
                    .forEach((partition, info) -> found.put(partition, info.offset()));
        }
        return found;
    }

    private static <T> T answer(KafkaFuture<T> future) {
        try {
            return future.get();
        } catch (ExecutionException failure) {
            throw explained(Objects.requireNonNullElse(failure.getCause(), failure));
        } catch (InterruptedException e) {
            throw ForebayException.interrupted(e);
        }
    }
}
