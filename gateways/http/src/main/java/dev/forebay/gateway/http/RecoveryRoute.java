package dev.forebay.gateway.http;

import dev.forebay.model.service.Backend;
import java.io.IOException;

/** The calls of backups and standbys. None of them names a path on the server. */
final class RecoveryRoute {
    static final String PREFIX = "/v1/recovery/";

    private static final int MAX_QUESTION_BYTES = 4 << 20;

    private RecoveryRoute() {}

    static void answer(Exchange exchange, Backend backend, String path) throws IOException {
        exchange.accept("POST");
        byte[] question = exchange.body(MAX_QUESTION_BYTES).readNBytes(MAX_QUESTION_BYTES + 1);
        if (question.length > MAX_QUESTION_BYTES) {
            throw Exchange.tooLarge(MAX_QUESTION_BYTES);
        }
        byte[] answer = backend.recovery().answer(path.substring(PREFIX.length()), question);
        exchange.answer("application/octet-stream").write(answer);
    }
}
