package dev.headway.engine.learning;

/**
 * The server's rate. Its allowance is empty at every overload, so the truth lies between what it delivered since the last one
 * and the pace that it refused. With a burst allowance it is the former, and with none the latter. A hopeful guess finds out.
 */
final class RateEstimate {
    /** An overload leaves this part of the refused pace, and of the proven rate. */
    private static final double BETA = 0.92;

    /** A hopeful guess is no more than so many times what was known. Up to this many times the delivery, it is no risk. */
    private static final double MOST_HOPE = 4;

    private static final double NO_RISK = 1.1;

    /** So many successes prove a rate. An overload within fewer shows that the cut was too mild, and the next is deeper. */
    private static final int ENOUGH = 32;

    private static final double DEEPEST = 0.5;

    /** What a used-up window delivered is too low, since nobody knows when it ended. This part of the proven rate stays. */
    private static final double KEPT_IF_USED_UP = 0.8;

    /** Rates within this part of each other are the same. */
    private static final double SAME = 0.25;

    private static final double SLOWEST = 1.0 / 120;

    /** A pace of so many times the delivery shows that the server answers late to a rise. */
    private static final double OVERSHOT = 1.9;

    private static final double FIRST_HORIZON = 15;
    private static final double LONGEST_HORIZON = 120;
    private static final double HORIZON_DECAY = 0.9;

    /** 0 until the server has been seen to limit it. */
    double value;

    /** The pace after the last overload. It may be far lower: a server goes on refusing for a burst until it has forgotten it. */
    double resumeAt;

    /** Whether the last overload left it about as it was. */
    boolean isConfirmed;

    /** About how many seconds the server takes to answer a rise of the pace, as far as that has been seen. */
    double horizon;

    private double delivered;
    private double proven;
    private double kept = BETA;

    void set(double rate) {
        value = rate;
        delivered = rate;
        proven = rate;
    }

    /** Whether the server has been seen to take this pace. Early in a climb it has, unless that began with a hope. */
    boolean isSafe(double pace, boolean isEarly) {
        return pace <= delivered || (isEarly && value <= NO_RISK * delivered);
    }

    /** An early overload is one at a pace below the estimate. */
    void onOverload(double refused, DeliveryMeter.Delivery delivery, boolean isEarly) {
        delivered = Math.min(refused, delivery.rate());
        boolean isEnough = delivery.count() >= ENOUGH;
        kept = isEarly && !isEnough ? Math.max(DEEPEST, kept * kept) : BETA;
        double guess = delivery.wasUsedUp()
                ? KEPT_IF_USED_UP * Math.min(proven, refused)
                : Math.min(kept * refused, MOST_HOPE * Math.max(delivered, value));
        resumeAt = Math.max(SLOWEST, Math.max(delivered, guess));
        proven = Math.max(isEnough ? delivered : 0, BETA * proven);

        double next = Math.max(resumeAt, proven);
        isConfirmed = Math.abs(next - value) <= SAME * value;
        value = next;
        if (delivery.wasUsedUp() || (!isEarly && refused > OVERSHOT * delivered)) {
            double longest = delivery.wasUsedUp() ? LONGEST_HORIZON : Math.max(FIRST_HORIZON, 2 * horizon);
            horizon = Math.min(Math.min(LONGEST_HORIZON, longest), Math.max(horizon, delivery.count() / value));
        } else {
            horizon *= HORIZON_DECAY;
        }
    }
}
