package dev.headway.engine.learning;

/** One attempt, as the {@link Learner} sees it. */
public final class Sample {
    enum State {
        UNDER_WAY,
        SUCCEEDED,
        REFUSED,
        TIMED_OUT,
        /** It has ended, or given up its slots, in a way that says nothing about load. */
        DROPPED
    }

    /** Its place among the starts, from 1. */
    final long number;

    final double startedAt;
    final int weight;

    /** The slots in use once it had started, its own included. */
    final int level;

    /** The refusals that were known when it started. */
    long refusalsBefore;

    /** Whether it started at a load that the server is known to have taken. */
    boolean wasSafe;

    /** Whether its answer said that a quota was used up, which explains a refusal. */
    boolean metQuota;

    State state = State.UNDER_WAY;
    double latency;

    Sample(long number, double startedAt, int weight, int level) {
        this.number = number;
        this.startedAt = startedAt;
        this.weight = weight;
        this.level = level;
    }

    boolean isUnderWay() {
        return state == State.UNDER_WAY;
    }

    void end(State how, double now) {
        if (isUnderWay()) {
            state = how;
            latency = now - startedAt;
        }
    }
}
