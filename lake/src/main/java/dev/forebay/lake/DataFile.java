package dev.forebay.lake;

/**
 * One base or log file.
 *
 * @param path relative to the table's folder
 * @param schemaVersion of the table, when it was written; 0 for another writer's file
 */
public record DataFile(
        String partitionPath,
        String fileId,
        String path,
        boolean isLog,
        long rows,
        long deletes,
        long bytes,
        int schemaVersion) {}
