package dev.forebay.gateway.resp;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.Names;
import dev.forebay.model.value.Values;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** COMMAND, which describes each {@link Verb}. */
final class CommandList {
    private CommandList() {}

    static void answer(Command command, Replies replies) {
        List<String> names = command.words() > 2
                ? IntStream.range(2, command.words()).mapToObj(command::keyword).toList()
                : Arrays.stream(Verb.values()).map(Verb::name).toList();
        switch (command.words() == 1 ? "INFO" : command.keyword(1)) {
            case "COUNT" -> replies.integer(Verb.values().length);
            case "LIST" -> {
                command.checkCount(command.words() == 2);
                replies.array(names.size());
                names.forEach(name -> replies.text(Names.fold(name)));
            }
            case "INFO" -> {
                replies.array(names.size());
                names.forEach(name -> describe(Verb.named(name), replies));
            }
            case "DOCS" ->
                document(
                        names.stream().map(Verb::named).filter(Objects::nonNull).toList(), replies);
            default ->
                throw new ForebayException(
                        ErrorCode.UNSUPPORTED,
                        "unknown subcommand %s of COMMAND: it is not supported"
                                .formatted(Values.describe(command.keyword(1))));
        }
    }

    /** Its name, arity and flags, and the first key's place, the last one's and the step between them. */
    private static void describe(@Nullable Verb verb, Replies replies) {
        if (verb == null) {
            replies.nothing();
            return;
        }
        int firstKey = verb.group == Verb.Group.READ || verb.group == Verb.Group.WRITE ? 1 : 0;
        replies.array(6);
        replies.text(Names.fold(verb.name()));
        replies.integer(verb.arity);
        replies.array(1);
        replies.status(
                switch (verb.group) {
                    case READ, LISTING -> "readonly";
                    case WRITE -> "write";
                    case CONNECTION -> "fast";
                });
        replies.integer(firstKey);
        replies.integer(verb.takesManyKeys() ? -1 : firstKey);
        replies.integer(firstKey);
    }

    private static void document(List<Verb> verbs, Replies replies) {
        replies.map(verbs.size());
        for (Verb verb : verbs) {
            replies.text(Names.fold(verb.name()));
            replies.map(2);
            List.of("summary", verb.summary, "group", Names.fold(verb.group.name()))
                    .forEach(replies::text);
        }
    }
}
