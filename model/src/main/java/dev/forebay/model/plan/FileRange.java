package dev.forebay.model.plan;

/**
 * Whole row groups of a base file: those that lie within {@code length} bytes from {@code start}, which are also those
 * whose middle does.
 *
 * @param firstRow the index in the file of the range's first row
 */
public record FileRange(StoredFile file, long start, long length, long firstRow, long rows) {
    public static FileRange whole(StoredFile file) {
        return new FileRange(file, 0, file.bytes(), 0, file.rows());
    }
}
