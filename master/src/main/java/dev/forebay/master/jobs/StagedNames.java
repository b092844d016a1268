package dev.forebay.master.jobs;

import dev.forebay.lake.DataFile;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Completing a rewrite moves the files that workers name, so a name must not lead anywhere but to a staged file. */
final class StagedNames {
    private static final String PLAIN_NAME = "(?!\\.{1,2}$)[^/\\\\\\p{Cntrl}]{1,255}";
    private static final Pattern STAGED_PATH = Pattern.compile("\\.hoodie/\\.forebay/staged/" + PLAIN_NAME);
    private static final Pattern FILE_ID = Pattern.compile(PLAIN_NAME);

    private StagedNames() {}

    /** What is wrong with a worker's report, if anything is. */
    static Optional<String> fault(Lease lease, List<DataFile> staged) {
        Set<String> paths = new HashSet<>();
        for (DataFile file : staged) {
            if (file == null || !matches(STAGED_PATH, file.path())) {
                return Optional.of("a file outside the table's staging folder");
            } else if (!paths.add(file.path())) {
                return Optional.of("a file twice");
            } else if (!lease.task().partitionPath().equals(file.partitionPath())) {
                return Optional.of("a file of another partition");
            } else if (!matches(FILE_ID, file.fileId())) {
                return Optional.of("a file id that is not a plain name");
            } else if (file.rows() < 0 || file.deletes() < 0 || file.bytes() < 0) {
                return Optional.of("a file of negative size");
            } else if (file.schemaVersion() > lease.table().schemaVersion()) {
                return Optional.of("a file of an unknown schema version");
            }
        }
        return Optional.empty();
    }

    private static boolean matches(Pattern form, @Nullable String text) {
        return text != null && form.matcher(text).matches();
    }
}
