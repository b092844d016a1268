package dev.forebay.lake.outside;

import dev.forebay.lake.duckdb.DuckDbSession;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.model.table.Names;
import java.nio.file.Path;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The rows of one block or base file, as its writer typed and named them.
 *
 * @param relation SQL that can follow FROM
 */
record Source(String relation, List<String> names, boolean hasTwoLevelLists) {

    static Source ofParquet(DuckDbSession session, Path file) throws SQLException {
        String relation = SqlText.readParquet(file);
        List<String> names = new ArrayList<>();
        try (PreparedStatement statement = session.prepare("DESCRIBE SELECT * FROM " + relation);
                ResultSet columns = statement.executeQuery()) {
            while (columns.next()) {
                names.add(columns.getString(1));
            }
        }
        return new Source(relation, names, TwoLevelLists.areIn(session, file));
    }

    /** The quoted name, if there is such a column. */
    Optional<String> find(String name) {
        return names.stream().filter(name::equalsIgnoreCase).findFirst().map(Names::quote);
    }
}
