package dev.headway.engine.learning;

/**
 * Tells refusals that load causes from those that come whatever the load. A refusal that is forgiven changes nothing, and
 * another task takes its turn. A full server then refuses again and again, and noise does not.
 */
final class Noise {
    /** The share of noise is an average over about so many attempts at a safe load, and begins with a few clean ones. */
    private static final double MEMORY = 600;

    private static final double CLEAN_AT_FIRST = 25;

    /** With fewer stray refusals than this in memory, there is no noise. */
    private static final double FEWEST_STRAYS = 0.45;

    /** Refusals are forgiven up to so many times the share of noise, within these bounds. */
    private static final double ALLOWANCE = 4;

    private static final double LEAST_ALLOWED = 0.02;
    private static final double MOST_ALLOWED = 0.2;
    private static final double MOST_PAUSES_ALLOWED = 0.03;

    /** It takes more than so many refusals beyond that, and one more for each such share of noise. */
    private static final double MOST_EXCESS = 2;

    private static final double LOUD = 0.015;

    /** A refusal was a stray one if so many attempts were then taken, two of them at its level. */
    private static final int DISPROOF = 4;

    /** A pause refills the server's allowance, so its refusals never come in a run. But so many gaps in a row are this much alike. */
    private static final double ALIKE = 0.2;

    private static final int REGULAR = 2;

    /** A task that has been refused so many times is broken. */
    private static final int BROKEN = 7;

    /** Where overloads are common, so are lone refusals that another client's cut has put an end to. */
    private static final double KEPT_AT_OVERLOAD = 0.8;

    /** A clean run in which noise should have brought so many refusals shows that it has ended, or was other clients' load. */
    private static final double UNLIKELY = 3;

    private final boolean ofPauses;
    private double safeStarts = CLEAN_AT_FIRST;
    private double strays;
    private double excess;
    private long cleanRun;

    // Of the last refusal.
    private long number;
    private int level;
    private long startsAtLevel;
    private long lastGap;
    private int alikeGaps;
    private boolean mayBeStray;

    Noise(boolean ofPauses) {
        this.ofPauses = ofPauses;
    }

    boolean isKnown() {
        return strays >= FEWEST_STRAYS;
    }

    void onStart(Sample sample) {
        startsAtLevel += sample.level >= level ? 1 : 0;
        if (!ofPauses && ++cleanRun * share() > UNLIKELY) {
            strays /= 2;
            mayBeStray = false;
            cleanRun = 0;
        }
        if (sample.wasSafe) {
            safeStarts += 1 - safeStarts / MEMORY;
            strays -= strays / MEMORY;
        }
    }

    /** A task that is refused again and again between overloads is broken, and its first refusal was a stray one too. */
    void onRepeat(int repeats) {
        strays += repeats == BROKEN ? 1 : 0;
    }

    /** Notes a refusal, and returns whether load is to blame. With no noise known, one above a safe load is enough. */
    boolean isOverload(Sample refused) {
        long taken = Math.max(0, refused.number - number - 1);
        alikeGaps = ofPauses && Math.abs(taken - lastGap) <= ALIKE * taken ? alikeGaps + 1 : 0;
        boolean isDisproved = taken >= DISPROOF && (startsAtLevel >= 2 || (ofPauses && refused.level < level - 1));
        strays += mayBeStray && alikeGaps == 0 && isDisproved ? 1 : 0;

        double allowed = Math.min(ofPauses ? MOST_PAUSES_ALLOWED : MOST_ALLOWED, ALLOWANCE * share());
        excess = Math.max(0, excess - Math.max(LEAST_ALLOWED, allowed) * taken) + 1;
        double mostExcess = MOST_EXCESS + share() / LOUD;
        boolean isOverload = isKnown() ? excess > mostExcess || alikeGaps >= REGULAR : excess > 1 || !refused.wasSafe;
        excess = isOverload ? 0 : excess;
        strays *= isOverload ? KEPT_AT_OVERLOAD : 1;

        mayBeStray = refused.wasSafe && (!isOverload || taken >= DISPROOF);
        number = refused.number;
        level = refused.level;
        lastGap = taken;
        startsAtLevel = 0;
        cleanRun = 0;
        return isOverload;
    }

    private double share() {
        return strays / safeStarts;
    }
}
