package dev.forebay.disk;

import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A path on storage elsewhere. It prints as its URI, so messages name the true place, and only a {@link Disk} can reach
 * it: a call of {@code Files} fails, where it would otherwise touch a local folder of the same name. As in Hadoop,
 * names are taken letter for letter, with no percent escapes.
 */
public final class UriPath implements Path {
    /** Empty in a relative path, as is the authority. */
    private final String scheme;

    private final String authority;
    private final List<String> names;

    private UriPath(String scheme, String authority, List<String> names) {
        this.scheme = scheme;
        this.authority = authority;
        this.names = List.copyOf(names);
    }

    public static UriPath of(String scheme, String authority, String path) {
        return new UriPath(scheme, authority, split(path));
    }

    public static boolean isRemote(Path path) {
        return path instanceof UriPath;
    }

    public String scheme() {
        return scheme;
    }

    /** A bucket, or a host and port. */
    public String authority() {
        return authority;
    }

    /** The names, with slashes between them and none at either end. */
    public String key() {
        return String.join("/", names);
    }

    @Override
    public boolean isAbsolute() {
        return !scheme.isEmpty();
    }

    @Override
    public @Nullable Path getRoot() {
        return isAbsolute() ? with(List.of()) : null;
    }

    @Override
    public @Nullable Path getFileName() {
        return names.isEmpty() ? null : getName(names.size() - 1);
    }

    @Override
    public @Nullable Path getParent() {
        return names.size() > 1 ? with(names.subList(0, names.size() - 1)) : names.isEmpty() ? null : getRoot();
    }

    @Override
    public int getNameCount() {
        return names.size();
    }

    @Override
    public Path getName(int index) {
        return subpath(index, index + 1);
    }

    @Override
    public Path subpath(int from, int to) {
        return relative(names.subList(from, to));
    }

    @Override
    public boolean startsWith(Path other) {
        return other instanceof UriPath start
                && place().equals(start.place())
                && start.names.size() <= names.size()
                && start.names.equals(names.subList(0, start.names.size()));
    }

    @Override
    public boolean endsWith(Path other) {
        return other.isAbsolute() ? equals(other) : endsWith(other.toString());
    }

    @Override
    public boolean endsWith(String other) {
        List<String> end = split(other);
        return end.size() <= names.size() && end.equals(names.subList(names.size() - end.size(), names.size()));
    }

    @Override
    public Path resolve(Path other) {
        return other.isAbsolute() ? other : resolve(other.toString());
    }

    @Override
    public Path resolve(String other) {
        return with(Stream.concat(names.stream(), split(other).stream()).toList());
    }

    @Override
    public Path resolveSibling(String other) {
        return resolveSibling(relative(split(other)));
    }

    @Override
    public Path relativize(Path other) {
        if (!other.startsWith(this)) {
            throw new IllegalArgumentException(other + " is not in " + this);
        }
        return other.subpath(names.size(), other.getNameCount());
    }

    @Override
    public Path normalize() {
        List<String> kept = new ArrayList<>();
        for (String name : names) {
            if (name.equals("..") && !kept.isEmpty()) {
                kept.remove(kept.size() - 1);
            } else if (!name.equals(".") && !name.equals("..")) {
                kept.add(name);
            }
        }
        return with(kept);
    }

    @Override
    public URI toUri() {
        try {
            return new URI(scheme, authority, "/" + key(), null, null);
        } catch (URISyntaxException e) {
            throw new IllegalStateException(this + " is no URI", e);
        }
    }

    @Override
    public Path toAbsolutePath() {
        return this;
    }

    @Override
    public Path toRealPath(LinkOption... options) {
        return normalize();
    }

    @Override
    public FileSystem getFileSystem() {
        throw notLocal();
    }

    @Override
    public WatchKey register(WatchService watcher, WatchEvent.Kind<?>[] events, WatchEvent.Modifier... modifiers) {
        throw notLocal();
    }

    @Override
    public int compareTo(Path other) {
        return toString().compareTo(other.toString());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof UriPath path && place().equals(path.place()) && names.equals(path.names);
    }

    @Override
    public int hashCode() {
        return Objects.hash(authority, names);
    }

    @Override
    public String toString() {
        return isAbsolute() ? scheme + "://" + authority + "/" + key() : key();
    }

    /** Hadoop's users spell S3 as s3a. */
    private String place() {
        return (scheme.equals("s3a") ? "s3" : scheme) + "://" + authority;
    }

    private UriPath with(List<String> otherNames) {
        return new UriPath(scheme, authority, otherNames);
    }

    private static UriPath relative(List<String> names) {
        return new UriPath("", "", names);
    }

    private static List<String> split(String path) {
        return Arrays.stream(path.split("/", -1))
                .filter(name -> !name.isEmpty())
                .toList();
    }

    private UnsupportedOperationException notLocal() {
        return new UnsupportedOperationException(this + " is not a local path, so only a Disk can reach it");
    }
}
