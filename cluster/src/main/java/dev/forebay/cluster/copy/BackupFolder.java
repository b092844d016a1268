package dev.forebay.cluster.copy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.forebay.disk.CheckedFile;
import dev.forebay.disk.Disk;
import dev.forebay.disk.DiskErrors;
import dev.forebay.disk.DiskFile;
import dev.forebay.disk.FileStatus;
import dev.forebay.lake.CopiedFile;
import dev.forebay.lake.LakeCopies;
import dev.forebay.lake.SideFiles;
import dev.forebay.lake.storage.DurableFiles;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import dev.forebay.model.value.Sha256;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** A backup: files under names of their own that are never written twice, and a manifest that says what they are. */
public final class BackupFolder {
    private static final String KIND = "backup manifest";
    private static final int VERSION = 1;
    private static final int MOST_ATTEMPTS = 10;
    private static final Duration RETRY_AFTER = Duration.ofMillis(500);

    private final DurableFiles files;
    private final Path root;
    private final Path manifestFile;
    private final Path filesFolder;

    /** @param checksums the SHA-256 of each file, by its name in the backup */
    record Manifest(
            String warehouse,
            List<String> databases,
            long nextTableId,
            List<TableCopy> tables,
            Map<String, String> checksums) {}

    /** @param adopted the tables that were left out for being adopted */
    public record Report(int tables, int files, int newFiles, long newBytes, List<TableName> adopted) {}

    public BackupFolder(Disk disk, Path root) {
        this.root = root;
        files = new DurableFiles(disk);
        manifestFile = root.resolve("manifest");
        filesFolder = root.resolve("forebay-files");
    }

    /** Makes this a backup of these tables, or with none named, of all. Until it has, it is the one that it was. */
    public Report update(RemoteNode node, List<TableName> names) {
        try {
            if (!Set.of("manifest", "forebay-files").containsAll(files.names(root))) {
                throw new ForebayException(
                        ErrorCode.ALREADY_EXISTS, root + " holds something other than a backup; choose another place");
            }
            Optional<Manifest> earlier = readManifest();
            Map<String, String> checksums =
                    new HashMap<>(earlier.map(Manifest::checksums).orElse(Map.of()));
            Map<String, Long> fetched = new HashMap<>();
            for (int attempt = 1; ; attempt++) {
                try {
                    return attempt(node, names, earlier, checksums, fetched);
                } catch (ForebayException failure) {
                    // The next attempt leaves a dropped table out, and keeps the files that this one fetched.
                    if (!failure.isRetriable() || attempt == MOST_ATTEMPTS) {
                        throw failure;
                    }
                    TimeUnit.MILLISECONDS.sleep(RETRY_AFTER.toMillis());
                }
            }
        } catch (IOException failure) {
            throw DiskErrors.describe("write the backup in", root, failure);
        } catch (InterruptedException interrupt) {
            throw ForebayException.interrupted(interrupt);
        }
    }

    /** Reads every byte, and refuses a backup that is unfinished or damaged. */
    Manifest verify() {
        Manifest manifest = readManifest()
                .orElseThrow(() -> new ForebayException(
                        ErrorCode.NOT_FOUND,
                        "%s is no backup, or an unfinished one: %s is missing".formatted(root, manifestFile)));
        for (TableCopy table : manifest.tables()) {
            table.files()
                    .forEach(file -> send(manifest, table.definition(), file, bytes -> bytes.position(bytes.limit())));
        }
        return manifest;
    }

    LakeCopies.Source sourceOf(Manifest manifest, TableDefinition table) {
        return (file, sink) -> send(manifest, table, file, sink);
    }

    private Report attempt(
            RemoteNode node,
            List<TableName> names,
            Optional<Manifest> earlier,
            Map<String, String> checksums,
            Map<String, Long> fetched)
            throws IOException {
        Messages.Survey survey = node.survey();
        if (earlier.filter(
                        old -> !old.warehouse().equals(survey.warehouse()) || old.nextTableId() > survey.nextTableId())
                .isPresent()) {
            throw new ForebayException(
                    ErrorCode.ALREADY_EXISTS,
                    "%s holds a backup of another cluster, whose warehouse was %s; choose another place"
                            .formatted(root, earlier.get().warehouse()));
        }
        Map<String, String> kept = new TreeMap<>();
        Map<String, Long> present =
                files.listStatus(filesFolder).stream().collect(Collectors.toMap(FileStatus::name, FileStatus::bytes));
        List<TableCopy> tables;
        try (RemoteNode.Copy copy =
                node.open(survey.choose(names).stream().map(Messages.Seen::id).toList())) {
            tables = copy.tables();
            for (TableCopy table : tables) {
                LakeCopies.Source source = copy.sourceOf(table.definition().id());
                for (CopiedFile file : table.files()) {
                    String name = nameOf(table.definition(), file);
                    if (!checksums.containsKey(name) || present.getOrDefault(name, -1L) != file.bytes()) {
                        checksums.put(name, fetch(source, file, filesFolder.resolve(name)));
                        fetched.put(name, file.bytes());
                    }
                    kept.put(name, requireNonNull(checksums.get(name)));
                }
            }
        }
        Manifest manifest = new Manifest(
                survey.warehouse(),
                names.isEmpty() ? survey.databases() : List.of(),
                survey.nextTableId(),
                tables,
                kept);
        files.disk().createFolders(root);
        CheckedFile.write(files.disk(), manifestFile, KIND, VERSION, Messages.write(manifest));
        files.delete(files.disk().list(filesFolder).stream()
                .filter(path -> !kept.containsKey(String.valueOf(path.getFileName())))
                .toList());
        fetched.keySet().retainAll(kept.keySet());
        return new Report(
                tables.size(),
                kept.size(),
                fetched.size(),
                fetched.values().stream().mapToLong(Long::longValue).sum(),
                survey.tables().stream()
                        .filter(table -> names.isEmpty() && table.adopted())
                        .map(Messages.Seen::name)
                        .toList());
    }

    private String fetch(LakeCopies.Source source, CopiedFile file, Path to) throws IOException {
        MessageDigest digest = Sha256.newDigest();
        files.replace(
                to,
                sink -> source.send(file, bytes -> {
                    digest.update(bytes.duplicate());
                    sink.write(bytes);
                }));
        return HexFormat.of().formatHex(digest.digest());
    }

    private void send(Manifest manifest, TableDefinition table, CopiedFile file, SideFiles.Sink sink) {
        String name = nameOf(table, file);
        Path path = filesFolder.resolve(name);
        MessageDigest digest = Sha256.newDigest();
        try (DiskFile opened = files.disk().openToRead(path)) {
            if (opened.size() != file.bytes()) {
                throw damaged(table, file, "has the wrong size");
            }
            for (long position = 0; position < file.bytes(); position += OpenCopies.PIECE_BYTES) {
                ByteBuffer piece = ByteBuffer.allocate((int) Math.min(OpenCopies.PIECE_BYTES, file.bytes() - position));
                opened.read(position, piece);
                digest.update(piece.array());
                sink.write(piece.flip());
            }
        } catch (NoSuchFileException missing) {
            throw damaged(table, file, "is missing");
        } catch (IOException failure) {
            throw DiskErrors.describe("restore", path, failure);
        }
        if (!HexFormat.of()
                .formatHex(digest.digest())
                .equals(manifest.checksums().get(name))) {
            throw damaged(table, file, "fails its checksum");
        }
    }

    private ForebayException damaged(TableDefinition table, CopiedFile file, String how) {
        return new ForebayException(
                ErrorCode.CORRUPT_DATA,
                "The backup %s is damaged: %s, which is %s of table %s, %s"
                        .formatted(root, filesFolder.resolve(nameOf(table, file)), file.path(), table.name(), how));
    }

    private Optional<Manifest> readManifest() {
        return CheckedFile.read(files.disk(), manifestFile, KIND, VERSION)
                .map(json -> Messages.read(json, Manifest.class));
    }

    private static String nameOf(TableDefinition table, CopiedFile file) {
        String identity = file.bytes() + " " + file.stamp() + " " + file.path();
        return table.id() + "-" + HexFormat.of().formatHex(Sha256.of(identity.getBytes(UTF_8)), 0, 16);
    }
}
