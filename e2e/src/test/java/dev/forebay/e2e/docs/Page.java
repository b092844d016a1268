package dev.forebay.e2e.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The fenced code blocks of one Markdown page. */
record Page(List<Block> blocks) {
    private static final Pattern FENCED = Pattern.compile("(?ms)^( *)```(\\w*)\\n(.*?)^ *```$");
    private static final String PROMPT = "$ ";

    record Block(String language, String text) {
        /** The commands of a {@code console} block. A line that ends in a backslash goes on in the next. */
        List<Command> commands() {
            List<Command> commands = new ArrayList<>();
            for (String line : text.replace("\\\n", "").lines().toList()) {
                if (line.startsWith(PROMPT)) {
                    commands.add(new Command(line.substring(PROMPT.length()), new ArrayList<>()));
                } else if (!line.isBlank()) {
                    assertThat(commands).as("a command above '%s'", line).isNotEmpty();
                    commands.get(commands.size() - 1).output().add(line.strip());
                }
            }
            return commands;
        }
    }

    /** A shell command, and lines that its output holds. */
    record Command(String text, List<String> output) {}

    static Page read(Path file) throws IOException {
        return new Page(FENCED.matcher(Files.readString(file))
                .results()
                .map(match -> new Block(
                        match.group(2), match.group(3).indent(-match.group(1).length())))
                .toList());
    }

    List<Block> blocksIn(String... languages) {
        return blocks.stream()
                .filter(block -> List.of(languages).contains(block.language()))
                .toList();
    }
}
