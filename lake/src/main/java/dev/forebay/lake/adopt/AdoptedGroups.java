package dev.forebay.lake.adopt;

import dev.forebay.lake.LakeGroups;
import dev.forebay.lake.LakeScan;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.plan.Fetch;
import dev.forebay.model.plan.Sources;
import dev.forebay.model.plan.Statistics;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.value.Values;
import java.util.List;
import java.util.function.Function;

/** The slices of an adopted table. Each is decoded here, since its rows depend on the owner's own rules. */
final class AdoptedGroups implements LakeGroups {
    private final TableDefinition table;
    private final AdoptedState state;
    private final Function<List<Slice>, LakeScan> scan;

    AdoptedGroups(TableDefinition table, AdoptedState state, Function<List<Slice>, LakeScan> scan) {
        this.table = table;
        this.state = state;
        this.scan = scan;
    }

    @Override
    public List<Group> matching(List<Filter> filters, long splitBytes) {
        return state.matching(table, filters).stream()
                .map(AdoptedGroups::describe)
                .toList();
    }

    @Override
    public int buckets(String partitionPath) {
        return table.options().buckets();
    }

    @Override
    public LakeScan scanForeign(String group) {
        return scan.apply(List.of(state.slices().stream()
                .filter(slice -> nameOf(slice).equals(group))
                .findFirst()
                .orElseThrow(() -> new ForebayException(
                        ErrorCode.INVALID_ARGUMENT, "The plan has no file group " + Values.describe(group)))));
    }

    @Override
    public byte[] read(Fetch.OfBytes bytes) {
        throw new ForebayException(
                ErrorCode.FORBIDDEN, "Table " + table.name() + " is adopted, so its files are not served");
    }

    private static Group describe(Slice slice) {
        long bytes = slice.files().all().stream()
                .mapToLong(SliceFiles.OwnerFile::bytes)
                .sum();
        return new Group(
                slice.group().partitionPath(),
                Group.NO_BUCKET,
                List.of(),
                new Sources.Foreign(nameOf(slice), null),
                new Statistics(slice.rows(), bytes),
                null,
                List.of());
    }

    private static String nameOf(Slice slice) {
        return slice.group().partitionPath() + "/" + slice.group().fileId();
    }
}
