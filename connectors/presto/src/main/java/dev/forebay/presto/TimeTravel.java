package dev.forebay.presto;

import com.facebook.presto.common.type.DateTimeEncoding;
import com.facebook.presto.common.type.TimestampWithTimeZoneType;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import com.facebook.presto.spi.connector.ConnectorTableVersion;
import io.airlift.slice.Slice;

/** {@code FOR TIMESTAMP AS OF}, {@code FOR TIMESTAMP BEFORE} and {@code FOR VERSION AS OF 'savepoint'}. */
final class TimeTravel {
    private TimeTravel() {}

    static TableRef to(ConnectorTableVersion version, TableRef table, SessionTimes times) {
        boolean before = version.getVersionOperator() == ConnectorTableVersion.VersionOperator.LESS_THAN;
        if (version.getVersionType() == ConnectorTableVersion.VersionType.VERSION) {
            if (before || !(version.getTableVersion() instanceof Slice savepoint)) {
                throw new PrestoException(
                        StandardErrorCode.NOT_SUPPORTED,
                        "A version of " + table + " is a savepoint: write FOR VERSION AS OF 'name'");
            }
            return table.atSavepoint(savepoint.toStringUtf8());
        }
        long value = (Long) version.getTableVersion();
        long millis = version.getVersionExpressionType() instanceof TimestampWithTimeZoneType
                ? DateTimeEncoding.unpackMillisUtc(value)
                : times.instantOf(value);
        if (!SessionTimes.isStorable(millis)) {
            throw new PrestoException(
                    StandardErrorCode.INVALID_ARGUMENTS, "A time of " + table + " must lie in the years 0001 to 9999");
        }
        return table.asOf(millis * SessionTimes.MICROS_PER_MILLI - (before ? 1 : 0));
    }
}
