package dev.forebay.lake.outside;

import dev.forebay.lake.DataFile;
import dev.forebay.lake.duckdb.SqlText;
import dev.forebay.lake.duckdb.TypeForm;
import dev.forebay.lake.layout.FileGroup;
import dev.forebay.lake.layout.MetaColumns;
import dev.forebay.lake.layout.PartitionPaths;
import dev.forebay.lake.merge.Changes;
import dev.forebay.lake.rewrite.StagedFiles;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.table.Column;
import dev.forebay.model.table.TableDefinition;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

/** Writes rows of an outside commit to an append table into staged files of ours, with the record keys that they had. */
final class Restaging {
    private final Intake intake;
    private final TableDefinition table;

    Restaging(Intake intake) {
        this.intake = intake;
        table = intake.table();
    }

    /** @param relation has the columns of a {@link RowTable} */
    List<DataFile> stage(String relation) throws IOException, SQLException {
        List<Column> columns = table.partitionColumns();
        if (columns.isEmpty()) {
            boolean hasRows = intake.session().number("SELECT count(*) FROM " + relation) > 0;
            return hasRows ? List.of(stage("", relation)) : List.of();
        }
        String names = SqlText.names(columns);
        intake.session()
                .execute(
                        "CREATE TEMPORARY TABLE partitions AS SELECT *, row_number() OVER () AS _forebay_place FROM (SELECT DISTINCT %s FROM %s)"
                                .formatted(names, relation));
        List<String> paths = new ArrayList<>();
        try (BatchStream values = intake.query(
                "SELECT %s FROM partitions ORDER BY _forebay_place".formatted(names),
                ArrowSchemas.of(columns).getFields())) {
            while (values.next()) {
                for (int row = 0; row < values.batch().getRowCount(); row++) {
                    paths.add(new PartitionPaths(table).of(RowTable.valuesOf(values.batch(), columns, row)));
                }
            }
        }
        String samePartition = columns.stream()
                .map(column -> "own.%1$s IS NOT DISTINCT FROM one.%1$s".formatted(SqlText.name(column)))
                .collect(Collectors.joining(" AND "));
        List<DataFile> staged = new ArrayList<>();
        for (int place = 0; place < paths.size(); place++) {
            staged.add(stage(
                    paths.get(place),
                    "%s AS own SEMI JOIN (FROM partitions WHERE _forebay_place = %d) AS one ON %s"
                            .formatted(relation, place + 1, samePartition)));
        }
        return staged;
    }

    private DataFile stage(String partitionPath, String relation) throws IOException, SQLException {
        String instant = SqlText.literal(intake.commit().instant());
        Map<Column, String> meta = Map.of(
                MetaColumns.COMMIT_TIME, "coalesce(%s, %s)".formatted(RowTable.COMMIT_TIME, instant),
                MetaColumns.SEQUENCE_NUMBER, instant + " || '_0_0'",
                MetaColumns.RECORD_KEY,
                        "coalesce(%s, %s || '_' || %s)".formatted(RowTable.RECORD_KEY, instant, RowTable.SEQUENCE));
        Changes rows = Changes.from(
                relation,
                column -> meta.getOrDefault(
                        column, TypeForm.ARROW.convert(SqlText.name(column), column.type(), TypeForm.STORED)),
                "false",
                "0");
        StagedFiles staged = new StagedFiles(intake.context(), intake.session());
        FileGroup.Id id = new FileGroup.Id(partitionPath, UUID.randomUUID() + "-0");
        return staged.base(id, staged.now(), rows, List.of(), Optional.empty());
    }
}
