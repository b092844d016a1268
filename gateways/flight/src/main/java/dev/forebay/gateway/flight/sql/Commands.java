package dev.forebay.gateway.flight.sql;

import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import org.apache.arrow.vector.types.pojo.Schema;

/** Flight SQL's messages, each of which travels packed in a protobuf {@code Any}. */
public final class Commands {
    private static final ByteString TYPE_PREFIX =
            ByteString.copyFromUtf8("type.googleapis.com/arrow.flight.protocol.sql.");

    /** The tag and the length of the type's name. */
    private static final int TYPE_OFFSET = 2;

    private Commands() {}

    /** Tells a command or a ticket of Flight SQL from one in JSON. */
    public static boolean isFlightSql(ByteString bytes) {
        return bytes.size() > TYPE_OFFSET && bytes.substring(TYPE_OFFSET).startsWith(TYPE_PREFIX);
    }

    static Any parse(ByteString bytes) {
        try {
            return Any.parseFrom(bytes);
        } catch (InvalidProtocolBufferException malformed) {
            throw malformed(malformed);
        }
    }

    /** The message's type without its package, such as {@code CommandGetTables}. */
    static String nameOf(Any command) {
        return command.getTypeUrl().substring(command.getTypeUrl().lastIndexOf('.') + 1);
    }

    static <T extends Message> T unpack(Any command, Class<T> type) {
        try {
            return command.unpack(type);
        } catch (InvalidProtocolBufferException malformed) {
            throw malformed(malformed);
        }
    }

    static ByteString serialize(Schema schema) {
        return ByteString.copyFrom(schema.serializeAsMessage());
    }

    static void refuseTransaction(boolean hasOne) {
        if (hasOne) {
            throw unsupported("A transaction");
        }
    }

    static ForebayException unsupported(String what) {
        return new ForebayException(ErrorCode.UNSUPPORTED, what + " is not supported in Flight SQL");
    }

    static ForebayException malformed(Exception cause) {
        return new ForebayException(
                ErrorCode.INVALID_ARGUMENT, "Malformed Flight SQL message: " + cause.getMessage(), cause);
    }
}
