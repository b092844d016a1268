package dev.forebay.gateway.kafka.net;

import dev.forebay.gateway.kafka.RawClient;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.RequestHeaderData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.MessageUtil;
import org.apache.kafka.common.protocol.types.BoundField;
import org.apache.kafka.common.protocol.types.Schema;
import org.apache.kafka.common.protocol.types.Struct;
import org.apache.kafka.common.protocol.types.TaggedFields;
import org.apache.kafka.common.protocol.types.Type;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.RequestHeader;

/** Seeded frames of any request, made from the protocol's own schemas, whole or damaged. */
record RandomRequests(Random random, List<String> names) {
    private static final int[] EDGES = {0, 1, 2, -1, -2, -3, 100, Short.MAX_VALUE, Integer.MAX_VALUE, Integer.MIN_VALUE
    };

    /** With its size in front. */
    byte[] whole(ApiKeys key, short version, int correlationId) {
        if (OldProduce.is(key, version)) {
            ByteBuffer frame = ByteBuffer.wrap(whole(key, OldProduce.SUCCESSOR, correlationId))
                    .position(Integer.BYTES);
            RequestHeader.parse(frame);
            ProduceRequestData request = new ProduceRequestData(new ByteBufferAccessor(frame), OldProduce.SUCCESSOR);
            return RawClient.olderProduce(
                    RawClient.frame(request.setTransactionalId(null), OldProduce.SUCCESSOR, correlationId), version);
        }
        RequestHeaderData header = new RequestHeaderData()
                .setRequestApiKey(key.id)
                .setRequestApiVersion(version)
                .setCorrelationId(correlationId)
                .setClientId(random.nextBoolean() ? "fuzz" : null);
        ByteBuffer head = MessageUtil.toByteBufferAccessor(header, key.requestHeaderVersion(version))
                .buffer();
        Struct body = (Struct) valueOf(key.messageType.requestSchemas()[version]);
        int size = head.remaining() + body.sizeOf();
        ByteBuffer frame =
                ByteBuffer.allocate(Integer.BYTES + size).putInt(size).put(head);
        body.writeTo(frame);
        return frame.array();
    }

    /** Damages the bytes from {@code first} on. A frame that is cut short tells its new size. */
    byte[] damaged(byte[] whole, int first) {
        ByteBuffer frame = ByteBuffer.wrap(whole.clone());
        for (int faults = 1 + random.nextInt(3); faults > 0 && frame.limit() > first + Integer.BYTES; faults--) {
            int at = first + random.nextInt(frame.limit() - first - Integer.BYTES + 1);
            switch (random.nextInt(5)) {
                case 0 -> frame.put(at, (byte) (frame.get(at) ^ 1 << random.nextInt(8)));
                case 1 -> frame.put(at, (byte) random.nextInt());
                case 2 -> frame.putInt(at, edge());
                case 3 -> frame.putInt(at, 0xFFFFFF00 | random.nextInt(128));
                default -> frame.limit(Math.max(at, Integer.BYTES)).putInt(0, frame.limit() - Integer.BYTES);
            }
        }
        return Arrays.copyOf(frame.array(), frame.limit());
    }

    private int edge() {
        return EDGES[random.nextInt(random.nextBoolean() ? 3 : EDGES.length)];
    }

    private Object valueOf(Type type) {
        if (type instanceof Schema schema) {
            Struct struct = new Struct(schema);
            for (BoundField field : schema.fields()) {
                struct.set(field, valueOf(field.def.type));
            }
            return struct;
        }
        if (type instanceof TaggedFields) {
            return new TreeMap<Integer, Object>();
        }
        if (type.isArray()) {
            return Stream.generate(() -> valueOf(type.arrayElementType().orElseThrow()))
                    .limit(random.nextInt(4))
                    .toArray();
        }
        return switch (type.toString().replace("COMPACT_", "").replace("NULLABLE_", "")) {
            case "BOOLEAN" -> random.nextBoolean();
            case "INT8" -> (byte) edge();
            case "INT16" -> (short) edge();
            case "UINT16" -> edge() & 0xFFFF;
            case "INT32" -> edge();
            case "INT64" -> random.nextInt(10) == 0 ? random.nextLong() : (long) edge();
            case "FLOAT64" -> random.nextDouble();
            case "UUID" -> new Uuid(random.nextLong(), random.nextLong());
            case "STRING" -> names.get(random.nextInt(names.size()));
            case "BYTES" -> bytes();
            case "RECORDS" -> MemoryRecords.readableRecords(bytes());
            default -> throw new IllegalArgumentException("No values for " + type);
        };
    }

    private ByteBuffer bytes() {
        byte[] bytes = new byte[random.nextInt(100)];
        random.nextBytes(bytes);
        return ByteBuffer.wrap(bytes);
    }
}
