package dev.forebay.sql.view.flow;

import dev.forebay.model.batch.Cells;
import java.util.List;

/** Takes the changes of a step's rows. A row that is there twice is listed twice. */
public interface Operator {
    /** Every removed row was there before the call, and no two rows share a unique key after it. */
    void accept(List<Cells> removed, List<Cells> added);
}
