package dev.forebay.lake.adopt;

import dev.forebay.disk.FileStatus;
import dev.forebay.lake.DataFile;
import dev.forebay.lake.LakeTable;
import dev.forebay.lake.adopt.UpgradePlan.Stage;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.HashingConfig;
import dev.forebay.lake.layout.Markers;
import dev.forebay.lake.layout.TableContext;
import dev.forebay.lake.layout.TableOwnership;
import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.lake.storage.Envelopes;
import dev.forebay.lake.storage.ParquetCache;
import dev.forebay.lake.storage.TableFolder;
import dev.forebay.lake.timeline.Seed;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Position;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hudi.common.table.timeline.HoodieTimeline;

/**
 * Makes an adopted table's folder a table of Forebay's own. New files are staged first, inside {@code .hoodie}, and a
 * plan is stored. Then {@code hoodie.properties} is taken away, so that other programs find no table rather than half
 * of one, and comes back only when the folder is whole again. Each {@link Stage} can be repeated.
 */
final class Upgrade {
    static final String PLAN = "upgrade";
    private static final String PLAN_KIND = "upgrade plan";

    private final Adoption adoption;
    private final TableDefinition adopted;
    private final Function<TableContext, LakeTable> opener;
    private final DurableFiles files;
    private final TableFolder home;
    private final Path staging;

    Upgrade(Adoption adoption, TableDefinition adopted, Function<TableContext, LakeTable> opener) {
        this.adoption = adoption;
        this.adopted = adopted;
        this.opener = opener;
        files = adoption.files();
        home = new TableFolder(adoption.root());
        staging = home.ours().resolve("upgrade-" + adopted.id());
    }

    void prepare() throws IOException, SQLException {
        AdoptedStates.Flushed flushed = adoption.states().flushed();
        AdoptedState state = adoption.states().read(flushed.state());
        byte[] properties = files.read(home.properties());
        OwnerTable owner = adoption.openOwner();
        String timelineFolder = owner.timelineFolder();
        // Listed before Hudi reads the timeline, so that a commit between the two shows as a change.
        List<String> instants = instantsIn(timelineFolder);
        String ordering = new UpgradeRules(adoption, adopted, state, new OwnerTimeline(owner))
                .check()
                .orElse(null);
        TableDefinition table = UpgradeRules.upgraded(adopted, ordering);
        UpgradePlan plan;
        try {
            removeStaging();
            Optional<UpgradePlan.Kept> kept =
                    new KeptLayout(adoption, contextAt(table, home.root()), state, owner).stage(staging);
            if (kept.isEmpty()) {
                stageCopy(table, state, flushed);
            }
            plan = new UpgradePlan(
                    Stage.STAGED,
                    ordering,
                    flushed.position(),
                    flushed.lastEdit(),
                    new String(properties, StandardCharsets.ISO_8859_1),
                    timelineFolder,
                    instants,
                    owner.partitions(),
                    kept.orElse(null));
        } catch (IOException | SQLException | RuntimeException failure) {
            removeStaging();
            throw failure;
        }
        adoption.setUpgrading(true);
        store(plan);
    }

    Optional<TableDefinition> complete() throws IOException {
        Optional<UpgradePlan> stored = adoption.states().load(PLAN, PLAN_KIND, UpgradePlan.class);
        if (stored.isEmpty()) {
            adoption.setUpgrading(false);
            return Optional.empty();
        }
        UpgradePlan plan = stored.get();
        TableContext context = contextAt(UpgradeRules.upgraded(adopted, plan.ordering()), home.root());
        if (plan.stage() == Stage.STAGED) {
            fence(plan);
            plan = store(plan.at(Stage.FENCED));
        }
        if (plan.stage() == Stage.FENCED) {
            new OwnerLeftovers(files, home, plan).remove();
            plan = store(plan.at(Stage.CLEARED));
        }
        if (plan.stage() == Stage.CLEARED) {
            takeOver(context, plan);
            plan = store(plan.at(Stage.SEEDED));
        }
        if (plan.stage() == Stage.SEEDED) {
            if (plan.kept() != null) {
                commitMerged(context, plan, plan.kept());
            }
            store(plan.at(Stage.DONE));
        }
        removeStaging();
        return Optional.of(context.table());
    }

    /** Leaves the folder in one layout or the other, and gives the table's definition if that is ours. */
    Optional<TableDefinition> settle() throws IOException {
        try {
            Optional<TableDefinition> upgraded = complete();
            removeStaging();
            return upgraded;
        } catch (ForebayException failure) {
            if (failure.code() != ErrorCode.CONFLICT) {
                throw failure;
            }
            return Optional.empty();
        }
    }

    private void stageCopy(TableDefinition table, AdoptedState state, AdoptedStates.Flushed flushed)
            throws IOException {
        TableContext context = contextAt(table, staging);
        new TableOwnership(files, context.folder(), table).create();
        try (Relayout relayout = new Relayout(adoption, table, opener.apply(context))) {
            relayout.copy(state, Position.parse(flushed.position()), flushed.lastEdit());
        }
    }

    /** A writer that opened the table earlier has an instant by now, or has yet to write anything. */
    private void fence(UpgradePlan plan) throws IOException {
        byte[] expected = plan.propertyBytes();
        boolean unchanged = files.readIfPresent(home.properties())
                .map(found -> Arrays.equals(found, expected))
                .orElse(true);
        if (unchanged) {
            files.delete(List.of(home.properties()));
            if (instantsIn(plan.timelineFolder()).equals(plan.instants())) {
                return;
            }
            files.replace(home.properties(), expected);
        }
        // The plan goes first: it must never be found without its staged files.
        files.delete(List.of(adoption.states().pathOf(PLAN)));
        adoption.setUpgrading(false);
        removeStaging();
        throw UpgradeRules.ownerWrote(adopted);
    }

    private void takeOver(TableContext context, UpgradePlan plan) throws IOException {
        UpgradePlan.Kept kept = plan.kept();
        if (kept == null) {
            moveIntoPlace(staging, home.root());
        } else {
            // The owner's rules for bucket counts are gone, since they could give a new partition another count than we
            // do.
            if (!kept.buckets().byPartition().isEmpty()) {
                new HashingConfig(context).write(HoodieTimeline.INIT_INSTANT_TS, kept.buckets(), kept.buckets());
            }
            Seed.write(context, kept.files(), kept.buckets(), Position.parse(plan.position()), plan.lastEdit());
        }
        TableProperties.write(context, TableProperties.upgraded(context.table(), plan.propertyBytes()));
    }

    private void moveIntoPlace(Path from, Path to) throws IOException {
        for (FileStatus child : files.listStatus(from)) {
            Path target = to.resolve(child.name());
            if (child.folder()) {
                moveIntoPlace(child.path(), target);
            } else if (!target.equals(home.properties())) {
                files.move(child.path(), target);
            }
        }
    }

    /** The commit changes no row. Even with no files it is made, since it gives Hudi our schema. */
    private void commitMerged(TableContext context, UpgradePlan plan, UpgradePlan.Kept kept) throws IOException {
        LakeTable table = opener.apply(context);
        table.rollBackPendingFlushes();
        String instant = table.beginFlush(List.of());
        List<DataFile> written = new ArrayList<>(table.writeEditFiles(instant));
        for (DataFile staged : kept.merged()) {
            String path = FileGroup.Id.of(staged).basePath(instant);
            new Markers(context).mark(instant, path);
            try (ParquetCache.Lease lease = adoption.resources().cache().lease()) {
                files.write(
                        home.root().resolve(path),
                        Envelopes.contentOf(lease.readable(files.disk(), staging.resolve(staged.path()))));
            }
            written.add(new DataFile(
                    staged.partitionPath(),
                    staged.fileId(),
                    path,
                    false,
                    staged.rows(),
                    0,
                    staged.bytes(),
                    staged.schemaVersion()));
        }
        table.completeFlush(instant, written, Position.parse(plan.position()));
    }

    private List<String> instantsIn(String timelineFolder) throws IOException {
        return files.names(home.root().resolve(timelineFolder)).stream()
                .filter(name -> Character.isDigit(name.charAt(0)))
                .toList();
    }

    /** Touches nothing unless something was staged. */
    private void removeStaging() throws IOException {
        adoption.resources().cache().forgetUnder(staging);
        if (files.status(staging).isPresent()) {
            files.delete(List.of(files.names(home.ours()).size() == 1 ? home.ours() : staging));
        }
    }

    private UpgradePlan store(UpgradePlan plan) throws IOException {
        adoption.states().store(PLAN, PLAN_KIND, plan);
        return plan;
    }

    private TableContext contextAt(TableDefinition table, Path root) {
        return AdoptedTables.apart(table, root, adoption.resources());
    }
}
