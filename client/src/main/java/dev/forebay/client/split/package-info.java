/** Reads a split: files from storage, unflushed changes from the owner, and the merge of both. */
@NullMarked
package dev.forebay.client.split;

import org.jspecify.annotations.NullMarked;
