package dev.forebay.sources.kafka;

import static java.util.Objects.requireNonNull;

import dev.forebay.master.sources.Source;
import dev.forebay.master.sources.SourceTable;
import dev.forebay.model.service.TransactionService;
import dev.forebay.model.table.Names;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.sources.kafka.format.SchemaRegistry;
import dev.forebay.sources.kafka.land.DeadLetters;
import dev.forebay.sources.kafka.land.TopicIntake;
import dev.forebay.sources.kafka.land.TopicOptions;
import dev.forebay.sources.kafka.land.TopicTable;
import dev.forebay.sources.run.Delivery;
import dev.forebay.sources.run.Mirrors;
import dev.forebay.sources.run.SourceRun;
import dev.forebay.sources.run.SourceStopped;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;

/** The topics that a run reads: it finds new ones, gives each its first offsets, and notices one that is not what it was. */
final class Topics {
    /** One transaction has them all, and the dead letters. */
    static final int MAX_TOPICS = TransactionService.MAX_TABLES - 1;

    static final int MAX_PARTITIONS = 10_000;

    private final SourceRun run;
    private final Brokers brokers;
    private final TopicChoice choice;
    private final DeadLetters deadLetters;
    private final Supplier<SchemaRegistry> registry;
    private final Map<String, Reading> readings = new HashMap<>();
    private SortedMap<String, Brokers.Topic> present = new TreeMap<>();

    private record Reading(TopicOptions options, Start start, TopicIntake intake) {}

    Topics(SourceRun run, Brokers brokers, TopicChoice choice, Supplier<SchemaRegistry> registry) {
        this.run = run;
        this.brokers = brokers;
        this.choice = choice;
        this.registry = registry;
        deadLetters = new DeadLetters(run.options(), run.means().catalog());
    }

    /** Why these topics cannot be read by one source. */
    static Optional<String> conflictAmong(
            Collection<Brokers.Topic> topics, Function<String, TopicOptions> optionsOf, DeadLetters deadLetters) {
        int partitions = topics.stream().mapToInt(Brokers.Topic::partitionCount).sum();
        if (topics.size() > MAX_TOPICS || partitions > MAX_PARTITIONS) {
            return Optional.of("it would read %d topics with %d partitions, and the limits are %d and %d"
                    .formatted(topics.size(), partitions, MAX_TOPICS, MAX_PARTITIONS));
        }
        Map<TableName, String> fillers = new HashMap<>(Map.of(deadLetters.name(), "the dead letters"));
        for (Brokers.Topic topic : topics) {
            TableName table = optionsOf.apply(topic.name()).table();
            String other = fillers.put(table, "topic " + topic.name());
            if (other != null) {
                return Optional.of("%s and topic %s would both fill table %s; set 'table.%2$s.name', or 'skip-topics'"
                        .formatted(other, topic.name(), table));
            }
        }
        return Optional.empty();
    }

    /**
     * Commits what has changed. The delivery must be empty.
     *
     * @return the next offset of each partition to read
     */
    Map<TopicPartition, Long> refresh(Source source, Delivery delivery) {
        present = brokers.describe(brokers.names(choice::takes));
        readings.keySet().retainAll(present.keySet());
        conflictAmong(present.values(), name -> readingOf(name).options(), deadLetters)
                .ifPresent(conflict -> {
                    throw new SourceStopped("It cannot go on: %s. Then: %s".formatted(conflict, resume()));
                });
        Places places = new Places(source);
        Map<TopicPartition, Long> next = new HashMap<>();
        boolean hasChanged = !places.hasChoice(choice);
        for (Brokers.Topic topic : present.values()) {
            hasChanged |= place(topic, source, next, delivery);
        }
        showStates(source, delivery);
        if (hasChanged || delivery.hasNews()) {
            places.saveChoice(choice, delivery);
            delivery.commit(Optional.empty(), 0);
        }
        return next;
    }

    /** The consumer goes by names, so records that it has fetched count only if their topics are still the same. */
    void checkUnchanged(Set<String> names) {
        brokers.describe(names)
                .forEach((name, topic) -> checkId(topic, topicOf(name).id()));
    }

    TopicIntake intakeOf(String topic) {
        return readingOf(topic).intake();
    }

    Brokers.Topic topicOf(String name) {
        return requireNonNull(present.get(name));
    }

    /** Those whose watermark is the source's to move. */
    List<TableDefinition> tablesWithNoEventTime() {
        return Stream.concat(
                        present.keySet().stream().flatMap(name -> intakeOf(name).table().stream()),
                        deadLetters.existing().stream())
                .filter(table -> table.eventTimeColumn().isEmpty())
                .toList();
    }

    /** The statement that passes over a partition's records before this offset. */
    String skipping(TopicPartition partition, long offset) {
        return "ALTER SOURCE %s SET ('table.%s.%s' = '%d:%d')"
                .formatted(
                        Names.quote(run.options().source()),
                        partition.topic(),
                        Start.SKIP_TO,
                        partition.partition(),
                        offset);
    }

    String resume() {
        return "ALTER SOURCE %s RESUME".formatted(Names.quote(run.options().source()));
    }

    /** True if it has saved something. */
    private boolean place(Brokers.Topic topic, Source source, Map<TopicPartition, Long> next, Delivery delivery) {
        Places places = new Places(source);
        String name = topic.name();
        Start start = readingOf(name).start();
        Optional<String> knownId = places.idOf(name);
        boolean isAsked = source.requests().resyncOf(name) > places.answeredFor(name);
        // A resync of all topics was not meant for one that was out of sight then, and has come back as it was.
        boolean isBack = knownId.equals(Optional.of(topic.id()))
                && Optional.ofNullable(source.progress().tables().get(name))
                        .filter(known -> known.phase() == SourceTable.Phase.LIVE)
                        .isEmpty();
        boolean begins = knownId.isEmpty() || (isAsked && !isBack);
        if (begins || isAsked) {
            Places.saveAnswered(name, source.requests().latest(), delivery);
        }
        if (begins && knownId.equals(Optional.of(topic.id()))) {
            // The statement has checked this, but rows may have landed since. The request is spent, so that RESUME goes
            // on.
            TopicTable.againstRereading(
                            source, readingOf(name).options(), run.means().catalog())
                    .ifPresent(reason -> {
                        delivery.commit(Optional.empty(), 0);
                        throw new SourceStopped("%s. To go on without the resync: %s".formatted(reason, resume()));
                    });
        }
        Map<TopicPartition, Long> first = Map.of();
        if (begins) {
            first = knownId.isPresent()
                    ? brokers.beginnings(topic.partitions())
                    : places.wasAwaited(name) ? first : start.offsets(topic, brokers);
            places.begin(topic, delivery);
            TopicTable.forget(name, delivery);
            readings.remove(name);
        } else {
            checkId(topic, knownId.orElseThrow());
        }
        boolean hasSaved = begins || isAsked;
        for (TopicPartition partition : topic.partitions()) {
            long offset = begins ? first.getOrDefault(partition, 0L) : places.offsetOf(partition);
            long skipTo = start.skipTo(partition.partition());
            next.put(partition, Math.max(offset, skipTo));
            if (begins || skipTo > offset) {
                Places.save(partition, Math.max(offset, skipTo), delivery);
                hasSaved = true;
            }
        }
        return hasSaved;
    }

    private void checkId(Brokers.Topic topic, String knownId) {
        if (!topic.id().equals(knownId)) {
            throw new SourceStopped(
                    "Topic %s is not the one that was read so far: it was deleted and made again, or 'servers' names another cluster. CALL resync('%s', '%1$s') reads it from its beginning, and keeps the table's rows"
                            .formatted(topic.name(), run.options().source()));
        }
    }

    private void showStates(Source source, Delivery delivery) {
        Set<String> names = new TreeSet<>(source.progress().tables().keySet());
        names.addAll(present.keySet());
        for (String name : names) {
            SourceTable known = source.progress().tables().get(name);
            Reading reading = readings.get(name);
            TableName table = (reading == null ? new TopicOptions(name, run.options()) : reading.options()).table();
            SourceTable.Phase phase = present.containsKey(name)
                    ? SourceTable.Phase.LIVE
                    : choice.takes(name) ? SourceTable.Phase.PAUSED : SourceTable.Phase.GONE;
            boolean isRenamed =
                    known != null && !TableName.parse(known.mirror()).equals(table);
            if (known != null && (isRenamed || phase == SourceTable.Phase.GONE)) {
                new Mirrors(run.means().catalog(), source.name()).release(TableName.parse(known.mirror())::equals);
            }
            if (known == null || known.phase() != phase || isRenamed) {
                String note = phase == SourceTable.Phase.PAUSED
                        ? "Its topic was deleted, with any records that were not read yet, or may no longer be seen. Name it in 'skip-topics' to let the table go"
                        : "";
                delivery.set(name, run.stateOf(table, phase, note, "", run.now()));
            }
        }
    }

    private Reading readingOf(String topic) {
        return readings.computeIfAbsent(topic, name -> {
            TopicOptions options = new TopicOptions(name, run.options());
            return new Reading(
                    options, new Start(options.given()), new TopicIntake(run, options, registry, deadLetters));
        });
    }
}
