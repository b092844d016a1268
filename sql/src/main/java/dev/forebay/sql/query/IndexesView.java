package dev.forebay.sql.query;

import dev.forebay.lake.LakeTable;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.ColumnType.Scalar;
import java.util.List;

/** The columns and rows of {@code t$indexes}. */
final class IndexesView {
    static final List<Column> COLUMNS = List.of(
            StatusViews.column("name", Scalar.VARCHAR),
            StatusViews.column("column_name", Scalar.VARCHAR),
            StatusViews.column("kind", Scalar.VARCHAR),
            StatusViews.column("state", Scalar.VARCHAR),
            StatusViews.column("files_indexed", Scalar.INTEGER),
            StatusViews.column("files", Scalar.INTEGER),
            StatusViews.column("rows_indexed", Scalar.BIGINT),
            StatusViews.column("rows", Scalar.BIGINT),
            StatusViews.column("bytes", Scalar.BIGINT));

    private IndexesView() {}

    static List<List<?>> rows(LakeTable table) {
        return table.indexes().stream()
                .<List<?>>map(status -> List.of(
                        status.index().name(),
                        status.index().column(),
                        status.index().kind().toString(),
                        status.filesIndexed() == status.files() ? "built" : "building",
                        status.filesIndexed(),
                        status.files(),
                        status.rowsIndexed(),
                        status.rows(),
                        status.bytes()))
                .toList();
    }
}
