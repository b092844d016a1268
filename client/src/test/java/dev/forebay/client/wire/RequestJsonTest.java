package dev.forebay.client.wire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.forebay.model.filter.Filter;
import dev.forebay.model.filter.Selection;
import dev.forebay.model.service.Start;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.value.KeyPrefix;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RequestJsonTest {
    static List<Request> requests() {
        Request.Target named = Request.Target.named(new TableName("d.b", "\"t\" é"));
        Request.Target pinned = new Request.Target(TableName.of("t"), new TableId(7), 3);
        Selection some = Selection.of("a b")
                .where(Filter.of("c", Filter.Operator.IN, "", "\0"))
                .where(Filter.of("d", Filter.Operator.IS_NULL));
        return List.of(
                new Request.Sql("SELECT '\n😀'"),
                new Request.Scan(named, some),
                new Request.Subscribe(pinned, new Start.At(Position.of(new TableId(7), 1, 2)), some, true),
                new Request.Subscribe(pinned, new Start.Since(Instant.EPOCH), Selection.ALL, false),
                new Request.Get(named, List.of("1", "")),
                new Request.Write(pinned, new UUID(1, 2), Long.MAX_VALUE, true),
                new Request.GetAll(named, List.of(List.of("1", ""), Arrays.asList("2", null))),
                new Request.WithPrefix(
                        named, new KeyPrefix(List.of("1"), Optional.of("a"), Optional.of(List.of("1", "ab")), 5)),
                new Request.Load(pinned, "key", "clicks"),
                new Request.Load(named, null, null));
    }

    @ParameterizedTest
    @MethodSource("requests")
    void readsWhatItWrote(Request request) {
        assertThat(RequestJson.read(RequestJson.write(request))).isEqualTo(request);
    }
}
