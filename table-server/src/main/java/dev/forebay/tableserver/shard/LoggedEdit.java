package dev.forebay.tableserver.shard;

import dev.forebay.lake.LakeEdit;
import dev.forebay.model.table.Position;
import java.util.List;

/**
 * An edit of the lake's files, at its place among a table's changes.
 *
 * @param start where its marker's changes begin
 * @param effective after its marker's settled changes: what it forgets is void before this
 */
public record LoggedEdit(LakeEdit edit, Position start, Position effective) {
    public long number() {
        return edit.number();
    }

    public boolean forgets() {
        return !edit.forgottenPartitions().isEmpty();
    }

    /** Without its files, which may be gone. */
    public LoggedEdit onlyForgetting() {
        return new LoggedEdit(LakeEdit.forgetting(edit.forgottenPartitions()).numbered(number()), start, effective);
    }

    public static List<LakeEdit> editsOf(List<LoggedEdit> logged) {
        return logged.stream().map(LoggedEdit::edit).toList();
    }
}
