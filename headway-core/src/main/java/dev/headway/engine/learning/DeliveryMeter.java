package dev.headway.engine.learning;

import org.jspecify.annotations.Nullable;

/** Measures what the server takes from one overload to the next, and tells a used-up allowance from a server that was down. */
final class DeliveryMeter {
    /**
     * What the server took between two overloads.
     *
     * @param wasUsedUp whether it stayed shut for much of the time, as when a window of time is used up
     */
    record Delivery(long count, double rate, boolean wasUsedUp) {}

    private static final double MUCH_OF_THE_TIME = 0.08;

    /** A long overload within so many seconds of another is no accident. Nor is one that lowers the rate to only this part. */
    private static final double RECENT = 120;

    private static final double PLAUSIBLE = 0.85;

    /** One of up to so many seconds is believed at once, since that costs little. */
    private static final double BRIEF = 8;

    /** This part of a pause is taken for a penalty, and not for time that the allowance needed. */
    private static final double PENALTY = 0.7;

    private double since;
    private long takenBefore;
    private double timeShut;
    private double lastShutAt = Double.NEGATIVE_INFINITY;
    private boolean wasDown;

    void restart(double time, long taken) {
        since = time;
        takenBefore = taken;
        timeShut = 0;
    }

    /**
     * Measures up to the end of an overload. A server that was down looks just like a window of time that was used up, and
     * only the window does it again. So this returns null for a first long overload that would lower the rate.
     *
     * @param taken how many attempts the server has ever taken
     * @param knownRate infinity if there is none
     */
    @Nullable
    Delivery measure(Backoff over, Backoff.Kind kind, long taken, double knownRate) {
        boolean isLong = kind == Backoff.Kind.LONG;
        long count = Math.max(0, taken - takenBefore);
        double endedAt = over.endedAt();
        double rate = Math.max(1, count) / Math.max(1e-6, endedAt - since - PENALTY * over.paused());
        boolean isFirst = !wasDown && over.length() > BRIEF && over.first.startedAt - lastShutAt > RECENT;
        boolean mayBeOutage = isLong && (count == 0 || (isFirst && rate < PLAUSIBLE * knownRate));
        wasDown = mayBeOutage && (wasDown || count > 0);
        lastShutAt = isLong && count > 0 ? endedAt : lastShutAt;
        timeShut += isLong ? over.length() : 0;
        Delivery delivery = new Delivery(count, rate, timeShut > MUCH_OF_THE_TIME * (endedAt - since));
        // The first rate is measured from the very start. The last few starts alone could be a burst, or a lull.
        if (Double.isFinite(knownRate) || count == 0 || !(mayBeOutage || kind == Backoff.Kind.CAP)) {
            // Without a pause, nobody knows when a long overload ended, and a guess would spoil a short measurement.
            restart(mayBeOutage || (isLong && over.paused() == 0) ? over.lastProbe().startedAt : endedAt, taken);
        }
        return mayBeOutage ? null : delivery;
    }
}
