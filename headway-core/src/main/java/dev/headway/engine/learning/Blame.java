package dev.headway.engine.learning;

/**
 * Decides whether an overload came from too many attempts at once, or from too many in a second. A cap refuses only at a peak
 * of the level, and at the same one each time. A rate refuses at any. Other clients blur that, so evidence is added up.
 */
final class Blame {
    /** A server does not count the attempts that are on their way, so levels are blurred by this part. */
    private static final double BLUR = 0.05;

    /** A peak stands out from at least so many successes, and no more than this part of them has reached it. */
    private static final int FEWEST = 10;

    private static final double RARE = 0.15;

    // The evidence of one overload, and the most of all together.
    private static final double SAME_PEAK_AGAIN = 1;
    private static final double NEVER_TAKEN = 2;
    private static final double OTHER_PEAK = -0.5;
    private static final double CUT_DID_NOT_HELP = -0.7;
    private static final double NO_PEAK = -1.3;
    private static final double MOST_FOR_CAP = 5;

    /** A cap is the cheaper mistake, since a window that was cut for nothing soon grows back. */
    private double evidenceForCap = 1;

    // The last refused level, and the successes since.
    private int lastLevel;
    private long successes;
    private long asHigh;
    private int highest;
    private double meanLevel;

    boolean isOnWindow() {
        return evidenceForCap > 0;
    }

    void onSuccess(int level) {
        meanLevel += (level - meanLevel) / (double) Math.min(++successes, FEWEST * FEWEST);
        asHigh += level >= lastLevel ? 1 : 0;
        highest = Math.max(highest, level);
    }

    void onOverload(Sample refused, Window window) {
        add(lastLevel == 0 ? 0 : evidenceOf(refused, window));
        lastLevel = refused.level;
        successes = 0;
        asHigh = 0;
        highest = 0;
    }

    void expectRate() {
        add(NO_PEAK);
    }

    private double evidenceOf(Sample refused, Window window) {
        int level = refused.level;
        int blur = (int) (BLUR * level);
        int distance = Math.abs(level - lastLevel);
        double ofPeak = distance <= blur ? SAME_PEAK_AGAIN : distance == 1 && level > Window.FEW + 1 ? 0 : OTHER_PEAK;
        if (level == refused.weight) {
            return NO_PEAK;
        } else if (isOnWindow() && level > window.threshold() && level + blur >= highest) {
            boolean mayBeHaste = level <= Window.FEW + 1 && !window.isUntried(level);
            return mayBeHaste ? OTHER_PEAK : ofPeak;
        } else if (distance == 0 && asHigh == 0 && successes > 0) {
            return SAME_PEAK_AGAIN; // Attempts were taken below this level, and none at it.
        } else if (successes >= FEWEST && level > meanLevel + (1 + Math.sqrt(meanLevel)) / 2) {
            if (level > highest && distance <= blur) {
                return NEVER_TAKEN;
            }
            return asHigh <= RARE * successes ? ofPeak : OTHER_PEAK;
        }
        return level + refused.weight + 2 * blur > window.slots() ? CUT_DID_NOT_HELP : NO_PEAK;
    }

    private void add(double evidence) {
        evidenceForCap = Math.max(NO_PEAK, Math.min(MOST_FOR_CAP, evidenceForCap + evidence));
    }
}
