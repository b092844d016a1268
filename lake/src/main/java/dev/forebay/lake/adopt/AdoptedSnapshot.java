package dev.forebay.lake.adopt;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.FileChange;
import dev.forebay.lake.LakeEdit;
import dev.forebay.lake.LakeGroups;
import dev.forebay.lake.LakeScan;
import dev.forebay.lake.LakeSnapshot;
import dev.forebay.lake.duckdb.ArrowFeed;
import dev.forebay.lake.merge.Changes;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.filter.Filter;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.Watermark;
import dev.forebay.model.value.VectorValues;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;

/** One state of an adopted table. It cannot keep the owner from cleaning, so it pins nothing. */
final class AdoptedSnapshot implements LakeSnapshot {
    private static final int MOST_KEYS_TO_PRUNE_BY = 1024;

    private final Adoption adoption;
    private final TableDefinition table;
    private final AdoptedState state;
    private final Position flushed;
    private final long lastEdit;

    AdoptedSnapshot(Adoption adoption, TableDefinition table, AdoptedState state, Position flushed, long lastEdit) {
        this.adoption = adoption;
        this.table = table;
        this.state = state;
        this.flushed = flushed;
        this.lastEdit = lastEdit;
    }

    @Override
    public Position flushed() {
        return flushed;
    }

    @Override
    public long lastEdit() {
        return lastEdit;
    }

    @Override
    public Watermark watermark() {
        return Watermark.NONE;
    }

    /** The rows of a slice are counted with its first file. */
    @Override
    public List<DataFile> files() {
        List<DataFile> files = new ArrayList<>();
        for (Slice slice : state.slices()) {
            long rows = slice.rows();
            for (SliceFiles.OwnerFile file : slice.files().all()) {
                boolean isLog = !file.equals(slice.files().base());
                files.add(new DataFile(
                        slice.group().partitionPath(),
                        slice.group().fileId(),
                        file.path(),
                        isLog,
                        rows,
                        0,
                        file.bytes(),
                        0));
                rows = 0;
            }
        }
        return files;
    }

    @Override
    public LakeScan scan(List<Filter> filters) {
        return scanOf(state.matching(table, filters));
    }

    @Override
    public LakeGroups groups() {
        return new AdoptedGroups(table, state, this::scanOf);
    }

    @Override
    public BatchStream find(VectorSchemaRoot keys, List<Column> columns, BufferAllocator allocator) {
        List<Slice> slices = state.matching(table, filtersFor(keys));
        checkReadable();
        return new SliceStream(adoption, table, state, columns, allocator, (reader, session) -> {
            String key = SliceReader.names(table.primaryKey());
            ArrowFeed feed = ArrowFeed.of(keys);
            String wanted = session.register(feed, feed.allocator(), key);
            String rows = reader.rows(slices, Changes.including(columns, SliceSurvey.identity(table)));
            return StepChanges.eachKeyOnce(
                    table, "SELECT * FROM (%s) SEMI JOIN %s USING (%s)".formatted(rows, wanted, key));
        });
    }

    @Override
    public BatchStream findAll(List<Column> columns, BufferAllocator allocator) {
        checkReadable();
        List<Column> read = Changes.including(columns, SliceSurvey.identity(table));
        return new SliceStream(
                adoption,
                table,
                state,
                columns,
                allocator,
                (reader, session) ->
                        StepChanges.eachKeyOnce(table, reader.rows(state.matching(table, List.of()), read)));
    }

    @Override
    public LakeSnapshot with(List<LakeEdit> edits) {
        if (edits.isEmpty() || edits.get(edits.size() - 1).number() <= lastEdit) {
            return this;
        }
        LakeEdit last = edits.get(edits.size() - 1);
        return new AdoptedSnapshot(
                adoption, table, adoption.states().read(AdoptedStates.stateOf(last)), flushed, last.number());
    }

    @Override
    public void check(LakeEdit edit) {
        if (edit.outsideInstant() == null) {
            throw AdoptedTable.readOnly(table, "write to");
        }
        if (AdoptedStates.numberOf(AdoptedStates.stateOf(edit)) != state.number() + 1) {
            throw new ForebayException(
                    ErrorCode.CONFLICT,
                    "Table %s has already taken in instant %s".formatted(table.name(), edit.outsideInstant()));
        }
    }

    @Override
    public Set<String> partitions() {
        return state.slices().stream()
                .filter(slice -> slice.rows() > 0)
                .map(slice -> slice.group().partitionPath())
                .collect(Collectors.toSet());
    }

    @Override
    public Set<String> expiredPartitions(Instant now) {
        return Set.of();
    }

    @Override
    public FileChange removePartitions(Set<String> paths) {
        throw AdoptedTable.readOnly(table, "remove partitions of");
    }

    @Override
    public FileChange removeRows(BatchStream rowIds) {
        throw AdoptedTable.readOnly(table, "remove rows of");
    }

    @Override
    public FileChange removeEqualRows(BatchStream rows, Set<String> partitions) {
        throw AdoptedTable.readOnly(table, "remove rows of");
    }

    @Override
    public Optional<FileChange> nextOutsideCommit() {
        return adoption.call("follow", () -> adoption.next(table, state));
    }

    @Override
    public void close() {
        // Nothing is held.
    }

    private LakeScan scanOf(List<Slice> slices) {
        checkReadable();
        return new Scan(new SliceReader(adoption, state.schema(), state.shapes()), slices);
    }

    private void checkReadable() {
        if (adoption.call("read", adoption::isUpgrading)) {
            throw new ForebayException(
                    ErrorCode.UNAVAILABLE, "Table " + table.name() + " is being upgraded; try again");
        }
    }

    private List<Filter> filtersFor(VectorSchemaRoot keys) {
        List<Filter> filters = new ArrayList<>();
        for (int i = 0; i < table.primaryKey().size() && keys.getRowCount() <= MOST_KEYS_TO_PRUNE_BY; i++) {
            Column column = table.primaryKey().get(i);
            FieldVector vector = keys.getVector(i);
            List<Object> values = IntStream.range(0, keys.getRowCount())
                    .boxed()
                    .flatMap(row -> Stream.ofNullable(VectorValues.read(vector, column.type(), row)))
                    .distinct()
                    .toList();
            if (!values.isEmpty()) {
                filters.add(new Filter(column.name(), Filter.Operator.IN, values));
            }
        }
        return filters;
    }

    private final class Scan implements LakeScan {
        private final SliceReader reader;
        private final List<Slice> slices;

        Scan(SliceReader reader, List<Slice> slices) {
            this.reader = reader;
            this.slices = slices;
        }

        @Override
        public synchronized String sql(List<Column> columns, Optional<FreshRelation> fresh) {
            if (fresh.isPresent() && fresh.get().rows() > 0) {
                throw AdoptedTable.readOnly(table, "merge unflushed rows into");
            }
            return "SELECT * FROM (" + adoption.call("read", () -> reader.rows(slices, columns)) + ")";
        }

        @Override
        public boolean unitesMerges() {
            return false;
        }

        @Override
        public Pruning pruning() {
            List<Slice> all = state.slices();
            return new Pruning(
                    partitionsOf(slices), partitionsOf(all), slices.size(), all.size(), filesOf(slices), filesOf(all));
        }

        @Override
        public synchronized void close() {
            reader.close();
        }

        private static int partitionsOf(List<Slice> slices) {
            return slices.stream()
                    .map(slice -> slice.group().partitionPath())
                    .collect(Collectors.toSet())
                    .size();
        }

        private static int filesOf(List<Slice> slices) {
            return slices.stream().mapToInt(slice -> slice.files().all().size()).sum();
        }
    }
}
