package dev.forebay.lake.adopt;

import static java.util.Objects.requireNonNull;

import dev.forebay.lake.layout.PartitionPaths;
import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.lake.storage.TableFolder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The owner's files that an upgraded table must not have. A stock reader takes any data file that is older than the
 * active timeline for a committed one, and a metadata table would hide our commits from it. Files that are not Hudi's
 * stay.
 */
final class OwnerLeftovers {
    private static final Pattern DATA_FILE =
            Pattern.compile("[^.].*_[\\d-]+_\\d{14,}\\.parquet|\\..+_\\d{14,}\\.log\\.\\d+.*");
    private static final Pattern CHECKSUM = Pattern.compile("\\.(.+)\\.crc");
    private static final Set<String> STALE_METADATA =
            Set.of("metadata", ".index_defs", ".bucket_index", ".schema", ".temp", "hoodie.properties.backup");

    private final DurableFiles files;
    private final TableFolder home;
    private final UpgradePlan plan;
    private final boolean rewritten;
    private final Set<String> keptPaths = new HashSet<>();

    OwnerLeftovers(DurableFiles files, TableFolder home, UpgradePlan plan) {
        this.files = files;
        this.home = home;
        this.plan = plan;
        UpgradePlan.Kept kept = plan.kept();
        rewritten = kept == null;
        if (kept != null) {
            kept.files().forEach(file -> keptPaths.add(file.path()));
        }
    }

    void remove() throws IOException {
        for (String partition : plan.partitions()) {
            Path folder = partition.isEmpty() ? home.root() : home.root().resolve(partition);
            files.delete(files.names(folder).stream()
                    .filter(name -> goes(partition, name))
                    .map(folder::resolve)
                    .toList());
            for (Path empty = folder;
                    !empty.equals(home.root()) && files.disk().list(empty).isEmpty();
                    empty = requireNonNull(empty.getParent())) {
                files.delete(List.of(empty));
            }
        }
        files.delete(files.names(home.hoodie()).stream()
                .filter(name -> rewritten || STALE_METADATA.contains(name))
                .map(home.hoodie()::resolve)
                .filter(path -> !path.equals(home.ours()))
                .toList());
    }

    private boolean goes(String partition, String name) {
        Matcher checksum = CHECKSUM.matcher(name);
        String file = checksum.matches() ? checksum.group(1) : name;
        if (file.startsWith(".hoodie_partition_metadata")) {
            return rewritten;
        }
        return DATA_FILE.matcher(file).matches() && !keptPaths.contains(PartitionPaths.join(partition, file));
    }
}
