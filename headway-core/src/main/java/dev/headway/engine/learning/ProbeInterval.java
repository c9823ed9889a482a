package dev.headway.engine.learning;

import java.util.SplittableRandom;

/** How many attempts a cut lasts. A new one is soon put to the test, and one that is confirmed ever more rarely. */
final class ProbeInterval {
    /**
     * What the last probe cost.
     *
     * @param starts those that could have been made while the server was shut
     * @param lostTask whether a task that was refused could not be retried
     * @param experience how many attempts the server has ever taken
     */
    record Cost(long refusals, double starts, boolean lostTask, long experience) {}

    /** So many attempts make up for each refusal after the first, counting up to so many, and for each start that was lost. */
    private static final double PER_REFUSAL = 200;

    private static final int MOST_REFUSALS = 4;
    private static final double PER_START = 30;

    /** After a lost task, probes are so many times rarer. */
    private static final double FOR_LOST_TASK = 10;

    /** A new cut lasts this part of the usual interval, of all experience if that is less, or of the last interval. */
    private static final double WHEN_NEW = 0.3;

    private static final double GROWTH = 2.5;

    private final SplittableRandom random;
    private double last;

    ProbeInterval(SplittableRandom random) {
        this.random = random;
    }

    double next(double usual, boolean isConfirmed, Cost cost) {
        double caution = cost.lostTask() ? FOR_LOST_TASK : 1;
        double whenNew = WHEN_NEW * Math.max(last, caution * Math.min(usual, cost.experience() + 1.0));
        double full = caution * usual
                + PER_REFUSAL * Math.min(MOST_REFUSALS, cost.refusals() - 1)
                + PER_START * cost.starts();
        last = isConfirmed ? Math.min(full, Math.max(GROWTH * last, whenNew) + GROWTH * cost.starts()) : whenNew;
        // At random, so that clients do not probe together.
        return last * random.nextDouble(0.8, 1.2);
    }
}
