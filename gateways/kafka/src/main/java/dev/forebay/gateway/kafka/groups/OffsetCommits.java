package dev.forebay.gateway.kafka.groups;

import dev.forebay.gateway.kafka.api.Call;
import dev.forebay.gateway.kafka.api.Refusal;
import dev.forebay.gateway.kafka.produce.TransactionErrors;
import dev.forebay.gateway.kafka.topic.Topics;
import dev.forebay.model.consumers.GroupCaller;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.producer.NamedProducer;
import dev.forebay.model.service.Backend;
import dev.forebay.model.service.TransactionId;
import java.util.List;
import org.apache.kafka.common.message.AddOffsetsToTxnRequestData;
import org.apache.kafka.common.message.AddOffsetsToTxnResponseData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponsePartition;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponseTopic;
import org.apache.kafka.common.message.TxnOffsetCommitRequestData;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData.TxnOffsetCommitResponsePartition;
import org.apache.kafka.common.message.TxnOffsetCommitResponseData.TxnOffsetCommitResponseTopic;
import org.apache.kafka.common.protocol.Errors;

/** OffsetCommit, and AddOffsetsToTxn and TxnOffsetCommit, by which offsets join a producer's transaction. */
record OffsetCommits(Backend backend, Topics topics) {
    private static final int FIRST_ADD_THAT_KNOWS_PRODUCER_FENCED = 2;
    private static final int FIRST_COMMIT_THAT_NEEDS_NO_ADD = 5;

    OffsetCommitResponseData commit(OffsetCommitRequestData request) {
        OffsetCommitResponseData answer = new OffsetCommitResponseData();
        OffsetBatch batch = new OffsetBatch(topics);
        request.topics().forEach(topic -> {
            OffsetCommitResponseTopic results = new OffsetCommitResponseTopic().setName(topic.name());
            answer.topics().add(results);
            topic.partitions().forEach(given -> {
                var result = new OffsetCommitResponsePartition().setPartitionIndex(given.partitionIndex());
                results.partitions().add(result);
                batch.add(
                        topic.name(),
                        given.partitionIndex(),
                        given.committedOffset(),
                        given.committedMetadata(),
                        result::setErrorCode);
            });
        });
        GroupCaller caller = Rebalances.caller(
                request.groupId(), request.memberId(), request.groupInstanceId(), request.generationIdOrMemberEpoch());
        batch.store(
                caller.group(), offsets -> backend.groups().offsets().commit(caller, offsets), GroupErrors::ofCommit);
        return answer;
    }

    AddOffsetsToTxnResponseData enlist(AddOffsetsToTxnRequestData request, Call call) {
        try {
            backend.producers()
                    .enlist(
                            new NamedProducer(request.transactionalId(), request.producerId(), request.producerEpoch()),
                            List.of());
            return new AddOffsetsToTxnResponseData();
        } catch (ForebayException failure) {
            return new AddOffsetsToTxnResponseData()
                    .setErrorCode(TransactionErrors.of(failure, call.version() >= FIRST_ADD_THAT_KNOWS_PRODUCER_FENCED)
                            .code());
        }
    }

    TxnOffsetCommitResponseData stage(TxnOffsetCommitRequestData request, Call call) {
        TxnOffsetCommitResponseData answer = new TxnOffsetCommitResponseData();
        OffsetBatch batch = new OffsetBatch(topics);
        for (var topic : request.topics()) {
            var results = new TxnOffsetCommitResponseTopic().setName(topic.name());
            answer.topics().add(results);
            for (var given : topic.partitions()) {
                var result = new TxnOffsetCommitResponsePartition().setPartitionIndex(given.partitionIndex());
                results.partitions().add(result);
                batch.add(
                        topic.name(),
                        given.partitionIndex(),
                        given.committedOffset(),
                        given.committedMetadata(),
                        result::setErrorCode);
            }
        }
        GroupCaller caller = Rebalances.caller(
                request.groupId(), request.memberId(), request.groupInstanceId(), request.generationIdOrMemberEpoch());
        batch.store(
                caller.group(),
                offsets -> backend.groups().offsets().commitIn(transactionOf(request, call), caller, offsets),
                OffsetCommits::errorInTransaction);
        return answer;
    }

    private TransactionId transactionOf(TxnOffsetCommitRequestData request, Call call) {
        NamedProducer producer =
                new NamedProducer(request.transactionalId(), request.producerId(), request.producerEpoch());
        try {
            return call.version() >= FIRST_COMMIT_THAT_NEEDS_NO_ADD
                    ? backend.producers().enlist(producer, List.of())
                    : backend.producers().transactionOf(producer, List.of());
        } catch (ForebayException failure) {
            throw new Refusal(TransactionErrors.of(failure, false), failure.getMessage());
        }
    }

    private static Errors errorInTransaction(ForebayException failure) {
        return switch (failure.code()) {
            case FENCED, ABORTED, ALREADY_COMMITTED -> TransactionErrors.of(failure, false);
            default -> GroupErrors.ofCommit(failure);
        };
    }
}
