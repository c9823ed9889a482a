package dev.headway.engine.learning;

/**
 * Keeps clients from shutting each other out, by taking every free turn before another's rare probe comes. At round times of
 * the calendar, a client that has been refused leaves one short gap, and one that is shut out probes often.
 */
final class QuietPeriod {
    /** Every so many seconds, and within so many. */
    static final double PERIOD = 120;

    private static final double LENGTH = 10;

    private static final double BETWEEN_PROBES = 1;

    /** The gap is long enough for a probe to fall in it, unless that would cost more than so many starts. */
    private static final double LONGEST_GAP = 1.2 * BETWEEN_PROBES;

    private static final double MOST_STARTS = 5;

    private final double calendarAtZero;
    private double gapEndsAt = Double.NEGATIVE_INFINITY;

    QuietPeriod(double calendarAtZero) {
        this.calendarAtZero = calendarAtZero;
    }

    /** Call when slots have been freed. The gap begins when the pace would let the next attempt take them. */
    void onSlotsFreed(double nextStartAt, double sendingRate, double now) {
        if (phase(now) < LENGTH && now - gapEndsAt > LENGTH) {
            gapEndsAt = Math.max(now, nextStartAt) + Math.min(LONGEST_GAP, MOST_STARTS / sendingRate);
        }
    }

    double opensAt() {
        return gapEndsAt;
    }

    double nextProbeAt(double now) {
        return now + (phase(now) < LENGTH ? BETWEEN_PROBES : PERIOD - phase(now));
    }

    private double phase(double now) {
        double time = calendarAtZero + now;
        return time - PERIOD * Math.floor(time / PERIOD);
    }
}
