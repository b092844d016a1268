package dev.forebay.lake;

/**
 * One base or log file.
 *
 * @param path relative to the table's folder
 */
public record DataFile(
        String partitionPath, String fileId, String path, boolean isLog, long rows, long deletes, long bytes) {}
