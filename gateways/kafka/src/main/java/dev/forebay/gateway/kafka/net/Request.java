package dev.forebay.gateway.kafka.net;

import dev.forebay.gateway.kafka.api.Api;
import dev.forebay.gateway.kafka.api.KafkaErrors;
import java.nio.ByteBuffer;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.requests.AbstractRequest;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.ApiError;

/**
 * A decoded request.
 *
 * @param encodedBody what {@code body} was read from
 */
record Request(Api<?> api, short version, int correlationId, String clientId, ApiMessage body, ByteBuffer encodedBody) {
    /** The version in which Kafka's message classes read a request. */
    static short schemaOf(ApiKeys key, short version) {
        return OldProduce.is(key, version) ? OldProduce.SUCCESSOR : version;
    }

    /** The answer that gives one error for all that was asked. Throws if there is none, as for a produce without acknowledgements. */
    ApiMessage answerTo(Throwable failure) {
        ApiError error = KafkaErrors.of(failure);
        AbstractResponse answer = AbstractRequest.parseRequest(
                        api.key(), schemaOf(api.key(), version), new ByteBufferAccessor(encodedBody.duplicate()))
                .request
                .getErrorResponse(error.exception());
        if (answer == null) {
            throw new MalformedRequest(error.messageWithFallback());
        }
        return answer.data();
    }
}
