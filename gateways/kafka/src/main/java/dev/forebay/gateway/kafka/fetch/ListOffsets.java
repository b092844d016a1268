package dev.forebay.gateway.kafka.fetch;

import dev.forebay.gateway.kafka.api.Api;
import dev.forebay.gateway.kafka.api.Call;
import dev.forebay.gateway.kafka.api.Refusal;
import dev.forebay.gateway.kafka.topic.Topics;
import dev.forebay.model.service.ServedTable;
import dev.forebay.model.service.ShardReads;
import java.util.Optional;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsTopicResponse;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.ListOffsetsRequest;

/** Finds a partition's ends, and offsets by time. The versions after 7 only ask about Kafka's tiered storage. */
public final class ListOffsets {
    private final ShardReads reads;
    private final Topics topics;

    public ListOffsets(ShardReads reads, Topics topics) {
        this.reads = reads;
        this.topics = topics;
    }

    public Api<?> api() {
        return Api.immediate(ApiKeys.LIST_OFFSETS, 1, 7, ListOffsetsRequestData.class, this::list);
    }

    private ListOffsetsResponseData list(ListOffsetsRequestData request, Call call) {
        ListOffsetsResponseData answer = new ListOffsetsResponseData();
        for (ListOffsetsTopic topic : request.topics()) {
            ListOffsetsTopicResponse response = new ListOffsetsTopicResponse().setName(topic.name());
            Lookup table = new Lookup(() -> {
                ServedTable served = reads.served(topics.table(topic.name()));
                served.confirm();
                return served;
            });
            for (ListOffsetsPartition asked : topic.partitions()) {
                ListOffsetsPartitionResponse found =
                        new ListOffsetsPartitionResponse().setPartitionIndex(asked.partitionIndex());
                try {
                    find(table.get(), asked.partitionIndex(), asked.timestamp(), found);
                } catch (RuntimeException failure) {
                    found.setErrorCode(ReadErrors.of(failure).code());
                }
                response.partitions().add(found);
            }
            answer.topics().add(response);
        }
        return answer;
    }

    private static void find(ServedTable table, int shard, long wanted, ListOffsetsPartitionResponse found) {
        Topics.checkPartition(table.definition(), shard);
        if (wanted == ListOffsetsRequest.LATEST_TIMESTAMP) {
            found.setOffset(table.end(shard));
        } else if (wanted == ListOffsetsRequest.EARLIEST_TIMESTAMP) {
            found.setOffset(table.earliest(shard));
        } else if (wanted == ListOffsetsRequest.MAX_TIMESTAMP || wanted >= 0) {
            Optional<Long> millis = wanted >= 0
                    ? Optional.of(wanted)
                    : table.greatestMicros(shard).map(RecordEncoder::millis);
            millis.filter(time -> time <= Long.MAX_VALUE / RecordEncoder.MICROS_PER_MILLI)
                    .flatMap(time -> table.firstSince(shard, time * RecordEncoder.MICROS_PER_MILLI))
                    .ifPresent(first ->
                            found.setOffset(first.offset()).setTimestamp(RecordEncoder.millis(first.micros())));
        } else {
            throw new Refusal(Errors.UNSUPPORTED_VERSION, "No offset is listed for timestamp " + wanted);
        }
    }
}
