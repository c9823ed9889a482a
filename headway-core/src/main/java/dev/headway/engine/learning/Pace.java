package dev.headway.engine.learning;

/**
 * The pacing rate: how fast attempts start. After a cut it returns to a margin below the estimate, as CUBIC does, and climbs to
 * a margin above it, so that the first half saves up what the second spends. If nothing is refused by then, it rises ever faster.
 */
final class Pace {
    /** Starts that a timer has delayed by up to so many seconds are made up for. */
    private static final double TIMER_SLACK = 0.005;

    /** A start that comes so many seconds and half a gap after its time was held back by something else. */
    private static final double LATE = 0.02;

    private static final double MARGIN = 0.035;

    /** A climb takes so many starts times the root of the rate, so that a slow client catches up, but no fewer than these. */
    private static final double INTERVAL = 75;

    private static final double SHORTEST_INTERVAL = 70;

    /** At a low rate it takes a few starts and so many seconds, so that no cut lasts for hours. */
    private static final int FEW_STARTS = 20;

    private static final double LONGEST_CLIMB = 600;

    /** Past the climb, the excess over the estimate doubles so many times in each further one. */
    private static final double DOUBLINGS = 3;

    /** One start adds at most this part to the rate, and this part on the way back to the estimate. */
    private static final double STEEPEST = 0.4;

    private static final double STEEPEST_RETURN = 0.015;

    /** The rate grows by its own size in no less than so many seconds, plus the time that the server takes to answer that. */
    private static final double QUICKEST = 4;

    /** A refusal just below a measured rate comes from other clients. All then climb so many times as slowly. */
    private static final double CROWDED = 2;

    /** Of a turn that was lost to a refusal, at most this part of a gap is made up for. */
    private static final double MOST_MADE_UP = 0.3;

    private final ProbeInterval interval;
    private final RateEstimate estimate = new RateEstimate();
    private double rate = Double.POSITIVE_INFINITY;

    /** What the climb goes around, the starts that it takes, and those that have waited for it so far. */
    private double middle;

    private double length = 1;
    private double age;

    private double frozenUntil;
    private double lastStartAt = Double.NEGATIVE_INFINITY;
    private double due;
    private boolean makesUp;

    /** The latest time for which a task was told to wait. */
    private double heldUntil = Double.NEGATIVE_INFINITY;

    Pace(ProbeInterval interval) {
        this.interval = interval;
    }

    /** Infinity until the server has been seen to limit it. */
    double rate() {
        return rate;
    }

    /** The server's rate; infinity if it has shown none. */
    double limit() {
        return isLimit() ? estimate.value : Double.POSITIVE_INFINITY;
    }

    boolean isLimit() {
        return estimate.value > 0;
    }

    boolean isSafe() {
        return isLimit() && estimate.isSafe(rate, age < length / 2);
    }

    double due() {
        return due;
    }

    double opensAt(int attempts) {
        return due + (attempts - 1) / rate;
    }

    void onRequest(double now) {
        heldUntil = due > now ? due : heldUntil;
    }

    /** Notes a start. The rate rises only while it holds work back, and not beyond the most that is of use. */
    void onStart(double now, double mostOfUse) {
        lastStartAt = now;
        boolean wasPaced = isLimit() && heldUntil >= due - TIMER_SLACK && now < due + Math.max(LATE, 0.5 / rate);
        if (wasPaced && now >= frozenUntil && rate < mostOfUse) {
            rise();
        }
        double slack = makesUp ? MOST_MADE_UP / rate : wasPaced || 1 / rate < TIMER_SLACK ? TIMER_SLACK : 0;
        due = Math.max(due, now - slack) + 1 / rate;
        makesUp = false;
    }

    private void rise() {
        age++;
        double margins = age < length
                ? 2 * age / length - 1
                : Math.pow(2, DOUBLINGS * (age - length) / Math.min(length, usualInterval()));
        double steepest = rate < middle * (1 - MARGIN) ? STEEPEST_RETURN : STEEPEST;
        double step = Math.min(steepest * rate, 1 / (QUICKEST + estimate.horizon));
        rate = Math.min(middle * (1 + MARGIN * margins), rate + step);
    }

    /** Lets the next task take the turn of one that was refused. If the lost time is made up too, a full server refuses again. */
    void returnTurn(boolean makeUp) {
        makesUp = makeUp;
        due -= 1 / rate;
        heldUntil = Double.NEGATIVE_INFINITY; // That is no reason to rise.
    }

    void cut(double refusedRate, DeliveryMeter.Delivery delivery, ProbeInterval.Cost cost) {
        boolean isEarly = isLimit() && (age < length / 2 || rate < middle);
        estimate.onOverload(refusedRate, delivery, isEarly);
        double starts = interval.next(
                usualInterval() * (isEarly && estimate.isConfirmed ? CROWDED : 1), estimate.isConfirmed, cost);
        climb(estimate.value, Math.max(starts, estimate.horizon * estimate.value), estimate.resumeAt);
    }

    /** Takes a rate that the server has stated. That has no error, so the climb is a third as steep. */
    void set(double stated) {
        estimate.set(stated);
        climb(stated, 3 * usualInterval(), stated);
        age = length / 3;
        rate = stated * (1 - MARGIN / 3);
    }

    /** Takes a rate that may be too low, and surges from there. */
    void guess(double guessed) {
        set(guessed);
        doubt();
    }

    /** Ends the climb, and surges from here. */
    void doubt() {
        middle = rate;
        length = Math.min(length, Math.min(FEW_STARTS, DOUBLINGS * (1 + rate)));
        age = length;
    }

    /** Falls back to below the estimate, when the server says that it has nothing to spare. A surge goes on. */
    void beginClimbAgain() {
        if (isLimit() && age <= length) {
            climb(middle, length, middle);
        }
    }

    void freezeUntil(double time) {
        frozenUntil = time;
    }

    private double usualInterval() {
        double usual = Math.max(SHORTEST_INTERVAL, INTERVAL * Math.sqrt(estimate.value));
        return Math.min(usual, FEW_STARTS + LONGEST_CLIMB * estimate.value);
    }

    private void climb(double around, double starts, double from) {
        middle = around;
        length = Math.max(1, starts);
        age = 0;
        rate = from * (1 - MARGIN);
        due = lastStartAt + 1 / rate;
    }
}
