package dev.forebay.gateway.resp;

import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Backend;
import dev.forebay.model.service.LatestColumns;
import dev.forebay.model.table.TableDefinition;
import java.util.function.Function;

/** Starts look-ups with a definition that may be a moment old. */
final class LookUps {
    private LookUps() {}

    static BatchStream start(Backend backend, TableDefinition table, Function<TableDefinition, BatchStream> read) {
        try {
            return read.apply(table);
        } catch (ForebayException failure) {
            if (failure.code() != ErrorCode.CONFLICT) {
                throw failure;
            }
            return LatestColumns.read(() -> backend.catalog().table(table.name()), read);
        }
    }
}
