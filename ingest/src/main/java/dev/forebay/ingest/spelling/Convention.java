package dev.forebay.ingest.spelling;

/** One way to read a number or a date that has several. A set of them is the sum of their bits. */
public enum Convention {
    POINT,
    COMMA,
    DMY,
    MDY,
    YMD;

    public static final int OF_NUMBERS = POINT.bit() | COMMA.bit();
    public static final int OF_DATES = DMY.bit() | MDY.bit() | YMD.bit();

    public int bit() {
        return 1 << ordinal();
    }

    public boolean isIn(int set) {
        return (set & bit()) != 0;
    }
}
