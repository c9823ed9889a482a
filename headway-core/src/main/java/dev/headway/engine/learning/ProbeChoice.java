package dev.headway.engine.learning;

/**
 * Which tasks test a refusal. One that was refused before may be broken itself, so fresh ones go first. Broken tasks often stand
 * side by side, as the pages of one folder do. So while fresh ones are refused too, they come from ever further back.
 */
final class ProbeChoice {
    /** Refusals with fewer starts between them belong to one run. The first so many of a run change no order. */
    private static final int BETWEEN_RUNS = 8;

    private static final int IN_ORDER = 2;

    /** The distance grows fourfold so many times, up to 4,096 tasks, and then begins again. */
    private static final int STEPS = 6;

    private long firstAfterRefusal;
    private long freshUpTo;
    private long run;

    /** The counts are of all starts and refusals so far. */
    void onRefusal(Sample sample, boolean wasFresh, long starts, long refusals) {
        if (wasFresh && sample.number >= firstAfterRefusal) {
            run = sample.number - firstAfterRefusal < BETWEEN_RUNS ? run + 1 : 0;
        }
        firstAfterRefusal = starts + 1;
        // The count varies, or else a retry could always fall on the one turn that the server refuses.
        freshUpTo = starts + 1 + refusals % 4;
    }

    boolean isFirstAfterRefusal(Sample sample) {
        return sample.number == firstAfterRefusal;
    }

    boolean wantsFreshTask(long starts) {
        return starts < freshUpTo;
    }

    int tasksToSkip() {
        return run < IN_ORDER ? 0 : 4 << (2 * ((run - IN_ORDER) % STEPS));
    }
}
