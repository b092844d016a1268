package dev.forebay.e2e.cases;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** One case of a {@code .cases} file. docs/development.md describes the format. */
record Case(String title, List<Step> steps) {
    private static final Pattern OWN_NAME = Pattern.compile("@(\\w+)");

    /** One line of a case, with the rows that are indented below it. */
    record Step(String verb, String text, List<String> rows, Path file, int line) {
        /** The step that {@code text} spells, such as the one that a {@code refuse} line holds. */
        Step nested(String spelled) {
            return of(spelled, file, line);
        }

        String where() {
            return file.getFileName() + ":" + line;
        }

        private static Step of(String spelled, Path file, int line) {
            String[] words = spelled.split(" ", 2);
            if (words.length < 2) {
                throw new IllegalArgumentException("%s:%d: nothing follows '%s'".formatted(file, line, spelled));
            }
            return new Step(words[0], words[1], new ArrayList<>(), file, line);
        }
    }

    /** Reads files together, so that no two of their cases share a name. */
    static List<Case> read(List<Path> files) throws IOException {
        List<Case> cases = new ArrayList<>();
        for (Path file : files) {
            List<String> lines = Files.readAllLines(file);
            for (int i = 0; i < lines.size(); i++) {
                String line = lines.get(i);
                if (line.startsWith("case ")) {
                    cases.add(new Case(line.substring("case ".length()), new ArrayList<>()));
                } else if (!line.isBlank() && !line.startsWith("#") && !line.startsWith("no-stock ")) {
                    List<Step> steps = cases.get(cases.size() - 1).steps();
                    if (line.startsWith("  ")) {
                        steps.get(steps.size() - 1).rows().add(line.substring(2));
                    } else {
                        steps.add(Step.of(OWN_NAME.matcher(line).replaceAll("c" + cases.size() + "_$1"), file, i + 1));
                    }
                }
            }
        }
        return cases;
    }
}
