package dev.forebay.gateway.kafka.admin;

/** One config of a topic or a broker. */
record ConfigValue(String name, String value, boolean isSet, boolean isReadOnly) {
    private static final byte SET_FOR_THE_TOPIC = 1;
    private static final byte DEFAULT = 5;

    static ConfigValue fixed(String name, Object value) {
        return new ConfigValue(name, value.toString(), false, true);
    }

    /** As the protocol numbers it. */
    byte source() {
        return isSet ? SET_FOR_THE_TOPIC : DEFAULT;
    }
}
