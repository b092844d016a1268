package dev.forebay.model.value;

/** Why a value cannot have a type. {@link Coercion} adds the value and the type. */
final class Misfit extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Misfit(String reason) {
        super(reason, null, false, false);
    }
}
