package dev.forebay.cluster.peer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.forebay.master.state.MasterJson;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The JSON of messages between nodes. A record travels as its components. A value of a sealed interface, or one that is
 * declared as {@code Object} (a part of a key, a filter's constant), also carries its class, and so arrives as it left.
 */
final class PeerJson {
    private static final ObjectMapper MAPPER = new JsonMapper.Builder(forLongTexts(MasterJson.newMapper()))
            .annotationIntrospector(new SealedInterfaces())
            .addModules(new JavaTimeModule(), modelTypes())
            .activateDefaultTyping(
                    BasicPolymorphicTypeValidator.builder()
                            .allowIfSubType(Number.class)
                            .allowIfSubType(Temporal.class)
                            .allowIfSubType(UUID.class)
                            .allowIfSubType(byte[].class)
                            .build(),
                    ObjectMapper.DefaultTyping.JAVA_LANG_OBJECT)
            .withConfigOverride(
                    BigDecimal.class, decimal -> decimal.setFormat(JsonFormat.Value.forShape(JsonFormat.Shape.STRING)))
            .disable(
                    SerializationFeature.FAIL_ON_EMPTY_BEANS,
                    SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
                    SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
            // During a rolling upgrade, a newer node may say more than this one knows.
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();

    private PeerJson() {}

    static String write(@Nullable Object message) {
        try {
            // Only the writer of bytes escapes half of a surrogate pair, which UTF-8 would lose.
            return new String(MAPPER.writeValueAsBytes(message), UTF_8);
        } catch (IOException unfit) {
            throw new ForebayException(ErrorCode.INTERNAL, "Cannot write a message to a node: " + unfit, unfit);
        }
    }

    static <T> T read(String json, Class<T> type) {
        try {
            return MAPPER.readValue(json, type);
        } catch (IOException unfit) {
            throw new ForebayException(
                    ErrorCode.INTERNAL, "A node's message is not a %s: %s".formatted(type.getName(), unfit), unfit);
        }
    }

    private static JsonMapper forLongTexts(ObjectMapper mapper) {
        mapper.getFactory()
                .setStreamReadConstraints(StreamReadConstraints.builder()
                        .maxStringLength(Exchange.MAX_MESSAGE_BYTES)
                        .maxNameLength(Exchange.MAX_MESSAGE_BYTES)
                        .build());
        return (JsonMapper) mapper;
    }

    private static SimpleModule modelTypes() {
        return new SimpleModule()
                // Jackson's own serializer leaves out the class, so that NaN would arrive as text.
                .addSerializer(Double.class, ToStringSerializer.instance)
                .addKeyDeserializer(TableId.class, keys(text -> new TableId(Long.parseLong(text))))
                .addKeyDeserializer(TableName.class, keys(TableName::parse));
    }

    private static KeyDeserializer keys(Function<String, Object> parse) {
        return new KeyDeserializer() {
            @Override
            public Object deserializeKey(String key, DeserializationContext context) {
                return parse.apply(key);
            }
        };
    }

    /** Names the cases of a sealed interface by their classes, unless its annotations say otherwise. */
    private static final class SealedInterfaces extends JacksonAnnotationIntrospector {
        private static final long serialVersionUID = 1L;

        @Override
        public JsonTypeInfo.@Nullable Value findPolymorphicTypeInfo(MapperConfig<?> config, Annotated annotated) {
            JsonTypeInfo.Value declared = super.findPolymorphicTypeInfo(config, annotated);
            if (declared != null || !(annotated instanceof AnnotatedClass) || !isCase(annotated.getRawType())) {
                return declared;
            }
            return JsonTypeInfo.Value.construct(
                    JsonTypeInfo.Id.SIMPLE_NAME, JsonTypeInfo.As.WRAPPER_OBJECT, null, null, false, null);
        }

        @Override
        public @Nullable List<NamedType> findSubtypes(Annotated annotated) {
            List<NamedType> declared = super.findSubtypes(annotated);
            if (declared != null || !isSealed(annotated.getRawType())) {
                return declared;
            }
            return Arrays.stream(annotated.getRawType().getPermittedSubclasses())
                    .map(NamedType::new)
                    .toList();
        }

        private static boolean isCase(Class<?> type) {
            return isSealed(type) || Arrays.stream(type.getInterfaces()).anyMatch(SealedInterfaces::isSealed);
        }

        private static boolean isSealed(Class<?> type) {
            return type.isInterface() && type.isSealed() && type.getName().startsWith("dev.forebay.");
        }
    }
}
