package dev.headway.engine.learning;

import java.util.function.IntSupplier;

/** The congestion window: how many slots the server takes at once. After a cut it rests, and then rises ever faster. */
final class Window {
    /** Up to so many slots, one more or less is another limit. So many successes also prove a level. */
    static final int FEW = 3;

    /** What it has gained since the last cut doubles in so many seconds, but grows at most fourfold in a round trip. */
    private static final double DOUBLING = 0.5;

    private static final double MOST_GROWTH = 3;

    /** Above a limit that has lost a task, it grows more gently. */
    private static final double GENTLE_GROWTH = 1;

    /** The successes between probes, times the root of the size. The root lets a client with few slots catch up. */
    private static final double INTERVAL = 75;

    /** For a new cut, the interval counts as no more than so many round trips. */
    private static final double ROUND_TRIPS_WHEN_NEW = 10;

    /** Two cuts within this part of each other have met the same limit. */
    private static final double SAME = 0.2;

    private final IntSupplier ceiling;
    private final ProbeInterval interval;
    private double size;

    /** What it was last cut to; 0 in slow start. */
    private int threshold;

    private boolean isGentle;

    /** The successes until it may grow, those since it last changed, and those above the threshold. */
    private double rest;

    private long steady;
    private long passes;

    Window(int size, IntSupplier ceiling, ProbeInterval interval) {
        this.size = size;
        this.ceiling = ceiling;
        this.interval = interval;
    }

    /** A ceiling that is lowered for a while hides what was learned, and does not erase it. */
    int slots() {
        return Math.min((int) size, ceiling.getAsInt());
    }

    int threshold() {
        return threshold;
    }

    /** Whether this level was refused, and has not been seen to succeed since. */
    boolean isUntried(long level) {
        return threshold > 0 && level > threshold && passes < FEW;
    }

    boolean isSafe(long level) {
        return level <= threshold || steady > 2L * slots() + 10;
    }

    /**
     * Grows if it is full. Starts are spaced and fill new slots late, so above a level that it has passed it may run ahead.
     *
     * @param inUse 0 unless tasks wait
     */
    void onSuccess(Sample sample, int inUse, boolean hasRate, double roundTrip) {
        steady++;
        passes += sample.level > threshold ? 1 : 0;
        double lead =
                threshold == 0 && !hasRate ? MOST_GROWTH : isUntried(Integer.MAX_VALUE) || isGentle ? 0 : GENTLE_GROWTH;
        boolean isNeeded = inUse > 0 && inUse + sample.weight + lead * Math.max(0, inUse - threshold) > slots();
        if (--rest <= 0 && isNeeded && size < ceiling.getAsInt()) {
            double growth = Math.min(isGentle ? GENTLE_GROWTH : MOST_GROWTH, Math.pow(2, roundTrip / DOUBLING) - 1);
            size += sample.weight * (size <= threshold ? 1 : growth * (size - threshold) / slots());
            steady = 0;
        }
    }

    void cutTo(int slots, ProbeInterval.Cost cost) {
        double tolerance = threshold > FEW ? Math.max(1, SAME * threshold) : 0;
        boolean isConfirmed = Math.abs(slots - threshold) <= tolerance;
        threshold = Math.min(slots(), slots);
        size = threshold;
        isGentle = cost.lostTask();
        passes = 0;
        steady = 0;
        double usual = INTERVAL * Math.sqrt(size);
        rest = interval.next(isConfirmed ? usual : Math.min(usual, ROUND_TRIPS_WHEN_NEW * size), isConfirmed, cost);
    }

    /** Goes back to what it was before cuts that did not help. */
    void restore(int slots) {
        size = Math.max(size, slots);
        rest = 0;
    }

    /** Gets out of the way of a pace that keeps so many slots busy on average, and three standard deviations more at times. */
    void makeRoomFor(double busy) {
        size = Math.max(size, busy + 3 * Math.sqrt(busy) + 1);
        rest = 0;
        isGentle = false;
    }
}
