package dev.forebay.gateway.kafka.produce;

import dev.forebay.gateway.kafka.api.Api;
import dev.forebay.gateway.kafka.topic.Topics;
import dev.forebay.model.service.Producers;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.kafka.common.message.AddPartitionsToTxnRequestData;
import org.apache.kafka.common.message.EndTxnRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.protocol.ApiKeys;

/** The requests of producers. */
public final class ProducerApis {
    private ProducerApis() {}

    public static List<Api<?>> of(Producers producers, Topics topics, BufferAllocator allocator) {
        TransactionRequests transactions = new TransactionRequests(producers, topics);
        return List.of(
                Api.of(
                                ApiKeys.PRODUCE,
                                0,
                                12,
                                ProduceRequestData.class,
                                (request, call) -> new Production(producers, topics, allocator, request, call).run())
                        .pipelined(),
                Api.immediate(ApiKeys.INIT_PRODUCER_ID, 0, 5, InitProducerIdRequestData.class, transactions::init),
                Api.immediate(
                        ApiKeys.ADD_PARTITIONS_TO_TXN,
                        0,
                        3,
                        AddPartitionsToTxnRequestData.class,
                        transactions::addPartitions),
                Api.immediate(ApiKeys.END_TXN, 0, 5, EndTxnRequestData.class, transactions::end));
    }
}
