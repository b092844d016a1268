package dev.forebay.client.split;

import dev.forebay.model.batch.Rows;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The rows of one file, or of one answer of the owner. */
interface Pieces extends AutoCloseable {
    /** Null at the end. */
    @Nullable
    Piece next();

    @Override
    void close();

    /** With only the rows of each piece that {@code kept} gives. It takes this over. */
    default Pieces narrowed(Function<Piece, Rows> kept) {
        Pieces all = this;
        return new Pieces() {
            @Override
            public @Nullable Piece next() {
                Piece piece = all.next();
                return piece == null ? null : piece.narrowedTo(kept.apply(piece));
            }

            @Override
            public void close() {
                all.close();
            }
        };
    }

    /** Reads to the end, and closes this. */
    default void drain(Consumer<Piece> action) {
        try (Pieces closing = this) {
            for (Piece piece = closing.next(); piece != null; piece = closing.next()) {
                action.accept(piece);
            }
        }
    }
}
