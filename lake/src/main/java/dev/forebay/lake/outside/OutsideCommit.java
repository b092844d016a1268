package dev.forebay.lake.outside;

/**
 * An instant that another writer has completed.
 *
 * @param action as in the name of its completed file
 * @param metadata what that file holds
 * @param schemaVersion of the last commit of ours that completed before this one began; 0 if that is not known
 */
@SuppressWarnings("ArrayRecordComponent")
public record OutsideCommit(String instant, String completedAt, String action, byte[] metadata, int schemaVersion) {}
