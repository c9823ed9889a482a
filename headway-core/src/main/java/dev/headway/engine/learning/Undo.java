package dev.headway.engine.learning;

import org.jspecify.annotations.Nullable;

/**
 * Undoes a series of cuts that did not help. A full server stops refusing once the load is low enough. One that fails for a
 * moment now and then, whatever the load, refuses each lower load too, though it takes most of it. After an undo, overloads that
 * come about as often as in that series are forgiven.
 */
final class Undo {
    /** What the limits allowed: slots, and starts in a second. */
    record Load(int slots, double rate) {
        boolean isMostlyTaken(double delivered) {
            return delivered > MOST * rate;
        }
    }

    private static final double MOST = 0.7;

    /** A cut was in vain if the next overload comes below this part of the last one's load. */
    private static final double LOWER = 0.98;

    /** But not within so many seconds. That is how a limit is found that has fallen, or that others have come to share. */
    private static final double SOON = 4;

    /** An undo takes so many cuts in vain, less this much for each other cut, and a fall of the load to this part. */
    private static final double IN_VAIN = 7;

    private static final double AGAINST = 0.5;
    private static final double DEEP = 0.5;

    /** Overloads are forgiven at up to so many times their frequency in the series, and so many in a row. */
    private static final double TOLERANCE = 1.5;

    private static final double MOST_TOKENS = 3;

    /** Each cut leaves this part of the tolerance, so that it ends with its cause. */
    private static final double KEPT = 0.7;

    // The series, and where it began.
    private double inVain;
    private int overloads;
    private long startsBefore;
    private Load before = new Load(0, 0);

    // Of the last cut.
    private double lastAt;
    private double lastRate;

    // A token bucket that fills with each start, and pays for an overload.
    private double tokensPerStart;
    private double tokens;
    private long filledAt;

    /** Returns whether an overload needs no cut. {@code starts} counts all that there have been. */
    boolean forgives(Load load, double delivered, long starts) {
        tokens = Math.min(MOST_TOKENS, tokens + tokensPerStart * (starts - filledAt));
        filledAt = starts;
        if (tokens >= 1 && load.isMostlyTaken(delivered)) {
            tokens--;
            return true;
        }
        tokensPerStart *= KEPT;
        return false;
    }

    /** For an overload that is not forgiven. Returns the load to go back to, or null if there is to be a cut. */
    @Nullable
    Load onOverload(Load load, double delivered, long starts, double now) {
        boolean wasInVain = now - lastAt > SOON && load.rate() < LOWER * lastRate && load.isMostlyTaken(delivered);
        inVain = Math.max(0, inVain + (wasInVain ? 1 : -AGAINST));
        lastAt = now;
        lastRate = load.rate();
        overloads++;
        if (inVain == 0) {
            before = load;
            startsBefore = starts;
            overloads = 0;
        }
        if (inVain < IN_VAIN || load.rate() > DEEP * before.rate()) {
            return null;
        }
        tokensPerStart = TOLERANCE * overloads / (starts - startsBefore);
        tokens = MOST_TOKENS;
        inVain = 0;
        lastRate = 0;
        return before;
    }
}
