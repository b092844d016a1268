package dev.forebay.tableserver.dedup;

/** The latest that is known of one key. A search fills it in, so that it makes no object. */
final class Sighting {
    /** What it expires by. */
    long stamp;

    /** Of two sightings the greater holds. 0 if there is none. */
    long order;

    void consider(long otherStamp, long otherOrder) {
        if (otherOrder > order) {
            stamp = otherStamp;
            order = otherOrder;
        }
    }
}
