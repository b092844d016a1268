package dev.forebay.master.transactions;

import dev.forebay.model.producer.NamedProducer;
import dev.forebay.model.service.TransactionId;
import dev.forebay.model.service.TransactionService;
import dev.forebay.model.table.TableId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The transactional producers, by name. The lock of their {@link Transactions} guards them. */
final class ProducerNames {
    /** Well above the limit of unfinished transactions, so that there is always an idle one to forget. */
    static final int MOST = 20_000;

    /** The longest idle first. */
    private final Map<String, ProducerState> states = new LinkedHashMap<>();

    private final Transactions transactions;

    /** False if the transactions refuse the change, as they do the abort of one that has timed out. */
    private interface Step {
        boolean apply(TransactionChange change);
    }

    ProducerNames(Transactions transactions, List<ProducerState> image) {
        this.transactions = transactions;
        image.forEach(state -> states.put(state.producer().name(), state));
    }

    List<ProducerState> image() {
        return List.copyOf(states.values());
    }

    Optional<ProducerState> find(String name) {
        return Optional.ofNullable(states.get(name));
    }

    boolean apply(TransactionChange.OfProducer change, long number, Predicate<TableId> isLive) {
        Step step = each -> transactions.apply(each, number, isLive);
        Optional<ProducerState> next;
        if (change instanceof TransactionChange.Register register) {
            next = register(register, step);
        } else if (change instanceof TransactionChange.Enlist enlist) {
            next = current(enlist.producer()).flatMap(state -> enlist(state, enlist, number, step));
        } else {
            TransactionChange.End end = (TransactionChange.End) change;
            next = current(end.producer()).flatMap(state -> end(state, end, step));
        }
        next.ifPresent(this::put);
        return next.isPresent();
    }

    private Optional<ProducerState> register(TransactionChange.Register register, Step step) {
        ProducerState known = states.get(register.name());
        NamedProducer previous = register.previous();
        if (known != null && previous != null && !known.producer().equals(previous)) {
            return Optional.empty();
        }
        if (known != null && known.open().isPresent()) {
            step.apply(new TransactionChange.Abort(known.open().get(), register.nowMicros()));
        }
        return Optional.of(new ProducerState(
                known == null
                        ? new NamedProducer(register.name(), register.spareId(), (short) 0)
                        : successor(known.producer(), register.spareId()),
                register.spareId(),
                previous,
                register.timeoutMicros(),
                ProducerState.Phase.REGISTERED,
                known == null ? null : known.transaction(),
                List.of()));
    }

    private Optional<ProducerState> enlist(
            ProducerState state, TransactionChange.Enlist enlist, long number, Step step) {
        NamedProducer producer = state.producer();
        List<TableId> tables = Stream.concat(state.tables().stream(), enlist.tables().stream())
                .distinct()
                .toList();
        if (tables.size() > TransactionService.MAX_TABLES) {
            return Optional.empty();
        }
        TransactionId id = state.open().orElse(new TransactionId(number, enlist.nonce()));
        boolean isOpen = state.open().isPresent()
                ? transactions.undecided(id).isPresent()
                : step.apply(new TransactionChange.Begin(
                        "producer " + producer.id(),
                        new UUID(producer.id(), 0),
                        false,
                        enlist.nonce(),
                        enlist.nowMicros(),
                        state.timeoutMicros()));
        return isOpen ? Optional.of(state.in(id, tables)) : Optional.empty();
    }

    /** It prepares and commits at once, or a crash between the two would leave what no time-out ends. */
    private static Optional<ProducerState> end(ProducerState state, TransactionChange.End end, Step step) {
        TransactionId id = end.transaction();
        if (!state.open().equals(Optional.ofNullable(id))) {
            return Optional.empty();
        }
        if (end.commits()) {
            if (id == null
                    || !step.apply(new TransactionChange.Prepare(id, end.tables(), end.nowMicros()))
                    || !step.apply(new TransactionChange.Commit(id, end.nowMicros()))) {
                return Optional.empty();
            }
        } else if (id != null) {
            step.apply(new TransactionChange.Abort(id, end.nowMicros()));
        }
        return Optional.of(state.ended(
                end.commits() ? ProducerState.Phase.COMMITTED : ProducerState.Phase.ABORTED,
                end.renews() ? successor(state.producer(), end.spareId()) : state.producer()));
    }

    private static NamedProducer successor(NamedProducer producer, long spareId) {
        return producer.epoch() < Short.MAX_VALUE - 1
                ? new NamedProducer(producer.name(), producer.id(), (short) (producer.epoch() + 1))
                : new NamedProducer(producer.name(), spareId, (short) 0);
    }

    private Optional<ProducerState> current(NamedProducer producer) {
        return find(producer.name()).filter(state -> state.producer().equals(producer));
    }

    private void put(ProducerState state) {
        states.remove(state.producer().name());
        states.put(state.producer().name(), state);
        if (states.size() > MOST) {
            states.values().stream()
                    .filter(idle -> idle.open().flatMap(transactions::undecided).isEmpty())
                    .findFirst()
                    .ifPresent(idle -> states.remove(idle.producer().name()));
        }
    }
}
