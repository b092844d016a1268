package dev.forebay.sql.view;

import dev.forebay.model.service.TableProgress;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.Watermark;
import dev.forebay.sql.duckdb.Run;
import dev.forebay.sql.view.flow.ViewRows;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One way of working out a view's rows. */
interface Derivation extends AutoCloseable {
    List<TableDefinition> sources();

    /** Gives all rows, as of a moment after the call. */
    void fill(ViewRows.Target target, Run run);

    /** Of the rows given so far. */
    ViewBookmark bookmark();

    /** The rows given so far are in the view. */
    void committed();

    /** Removes its state, unless the view has rows of it. */
    @Override
    void close();

    default Map<TableId, TableProgress> progressOfSources(ViewMeans means) {
        Map<TableId, TableProgress> progress = new LinkedHashMap<>();
        sources()
                .forEach(source -> progress.put(
                        source.id(), means.reads().awaitProgress(source, Optional.empty(), Duration.ZERO)));
        return progress;
    }

    /** The least of those sources that have one. Ask for their progress before their rows are read. */
    default Watermark watermarkOf(Map<TableId, TableProgress> progress) {
        return sources().stream()
                .filter(source -> source.watermarkType().isPresent())
                .flatMap(source -> Optional.ofNullable(progress.get(source.id())).stream())
                .map(TableProgress::watermark)
                .reduce((one, other) -> new Watermark(
                        Math.min(one.micros(), other.micros()), Math.min(one.completeMicros(), other.completeMicros())))
                .orElse(Watermark.NONE);
    }
}
