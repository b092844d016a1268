package dev.forebay.sql.view;

import dev.forebay.model.table.Position;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What is logged with each of a view's writes.
 *
 * @param plan a fingerprint of all that the state's layout and meaning hang on
 * @param state the name of the folder whose state the rows came of
 * @param millis when the sources were read
 * @param positions one for each reference to a source
 */
record ViewBookmark(String plan, String state, long millis, List<Position> positions) {
    private static final String FORMAT = "1";

    /** Empty for one of another format, whose view is then built again. */
    static Optional<ViewBookmark> parse(String text) {
        String[] parts = text.split(" ", -1);
        return parts[0].equals(FORMAT)
                ? Optional.of(new ViewBookmark(
                        parts[1],
                        parts[2],
                        Long.parseLong(parts[3]),
                        Arrays.stream(parts).skip(4).map(Position::parse).toList()))
                : Optional.empty();
    }

    String spell() {
        return String.join(" ", FORMAT, plan, state, Long.toString(millis))
                + positions.stream().map(position -> " " + position).collect(Collectors.joining());
    }
}
