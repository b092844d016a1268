package dev.forebay.sql.query;

import static dev.forebay.sql.query.StatusViews.column;

import dev.forebay.model.consumers.GroupMember;
import dev.forebay.model.consumers.ShardLag;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType.Scalar;
import dev.forebay.model.value.Micros;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The columns and rows of {@code system.consumers}. */
final class ConsumersView {
    static final List<Column> COLUMNS = List.of(
            column("group_name", Scalar.VARCHAR),
            column("state", Scalar.VARCHAR),
            column("generation", Scalar.INTEGER),
            column("table_name", Scalar.VARCHAR),
            column("shard", Scalar.INTEGER),
            column("committed_offset", Scalar.BIGINT),
            column("next_offset", Scalar.BIGINT),
            column("lag", Scalar.BIGINT),
            column("committed_at", Scalar.TIMESTAMPTZ),
            column("member", Scalar.VARCHAR),
            column("instance", Scalar.VARCHAR),
            column("client", Scalar.VARCHAR),
            column("host", Scalar.VARCHAR));

    private ConsumersView() {}

    static List<List<?>> rows(List<ShardLag> lags) {
        return lags.stream().<List<?>>map(ConsumersView::row).toList();
    }

    private static List<?> row(ShardLag lag) {
        return Arrays.asList(
                lag.group().group(),
                lag.group().phase().name().toLowerCase(Locale.ROOT),
                lag.group().generation(),
                lag.table().toString(),
                lag.shard(),
                lag.committed().map(done -> done.next().offset()).orElse(null),
                lag.end().orElse(null),
                lag.lag().orElse(null),
                lag.committed().map(done -> Micros.toInstant(done.atMicros())).orElse(null),
                ofReader(lag, GroupMember::id),
                ofReader(lag, GroupMember::instance),
                ofReader(lag, GroupMember::clientId),
                ofReader(lag, GroupMember::host));
    }

    private static @Nullable String ofReader(ShardLag lag, Function<GroupMember, String> field) {
        return lag.reader().map(field).filter(text -> !text.isEmpty()).orElse(null);
    }
}
