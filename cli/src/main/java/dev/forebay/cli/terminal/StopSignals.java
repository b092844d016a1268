package dev.forebay.cli.terminal;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Cancellation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import org.jline.utils.Signals;

/** While it is open, the first Ctrl-C or SIGTERM asks the command to stop. The second ends the process as usual. */
public final class StopSignals implements AutoCloseable {
    private final Cancellation cancellation = new Cancellation();
    private final Map<String, Object> formerHandlers = new ConcurrentHashMap<>();

    public StopSignals() {
        this(List.of("INT", "TERM"));
    }

    private StopSignals(List<String> signals) {
        cancellation.onCancel(this::close);
        for (String signal : signals) {
            Optional.ofNullable(Signals.register(signal, cancellation::cancel))
                    .ifPresent(former -> formerHandlers.put(signal, former));
        }
    }

    /** Leaves SIGTERM alone, for a command that goes on after it has stopped one piece of work. */
    public static StopSignals keyboardOnly() {
        return new StopSignals(List.of("INT"));
    }

    public Cancellation cancellation() {
        return cancellation;
    }

    public boolean received() {
        return cancellation.isCancelled();
    }

    /** Ends the work in hand with {@code CANCELLED} if a signal came. */
    public void check() {
        if (received()) {
            throw new ForebayException(ErrorCode.CANCELLED, "Stopped by a signal");
        }
    }

    public void await() throws InterruptedException {
        CountDownLatch stopped = new CountDownLatch(1);
        cancellation.onCancel(stopped::countDown);
        stopped.await();
    }

    @Override
    public void close() {
        formerHandlers.forEach(Signals::unregister);
        formerHandlers.clear();
    }
}
