package dev.headway.engine.learning;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * One overload: the time from a refusal until the server takes attempts again. The first start after a refusal is a probe. If
 * that is refused too, single probes follow at growing intervals, and nothing else starts.
 */
final class Backoff {
    /** What an overload is taken for, once it is over. */
    enum Kind {
        /** Too many attempts at once. */
        CAP,
        /** Too many in a second. */
        BRIEF,
        /** A window of time that was used up, or a server that was down. */
        LONG
    }

    /** A probe that has lasted so many times as long as a refusal takes has been let in. Its answer may be far off. */
    private static final double SURVIVAL = 3;

    /** The first probe is waited for no longer than this, since refusals may be as slow as answers. */
    private static final double FIRST_WAIT = 0.1;

    /** A busy machine can hold a refusal up by so long. After a long interval, it costs little to wait for that. */
    private static final double LATE_REFUSAL = 0.1;

    /** Intervals grow by this factor up to so many seconds or usual gaps, within a bound. */
    private static final double GROWTH = 4;

    private static final double LONG_INTERVAL = 3;
    private static final double LONG_INTERVAL_IN_GAPS = 3;
    private static final double LONGEST_INTERVAL = 20;

    /** Later they are this part of the overload so far, and so outlast a ban that each probe renews. */
    private static final double PART = 0.2;

    /** The attempt that began it. */
    final Sample first;

    /** The refusals that were forgiven on the way to it. */
    final int forgiven;

    /** Whether it has refused a task that could not be retried. */
    boolean lostTask;

    private final QuietPeriod quiet;
    private double refusalTime;
    private double interval;
    private double shutUntil;
    private double paused;
    private double pausedUntil;
    private @Nullable Sample probe;

    /** The fewest of our slots that the server had taken when it refused. */
    int slotsTaken = Integer.MAX_VALUE;

    Backoff(Sample first, int forgiven, QuietPeriod quiet) {
        this.quiet = quiet;
        this.forgiven = forgiven;
        this.first = first;
    }

    /** Whether a probe has been refused. */
    boolean isShut() {
        return interval > 0;
    }

    double opensAt(int attempts) {
        if (!isShut()) {
            return probe == null || !probe.isUnderWay() ? 0 : probe.startedAt + Math.min(FIRST_WAIT, survival());
        }
        if (probe == null) {
            return attempts == 1 ? shutUntil : Double.POSITIVE_INFINITY;
        }
        return probe.isUnderWay() ? probe.startedAt + survival() : 0;
    }

    void onStart(Sample sample) {
        probe = probe == null ? sample : probe;
    }

    /** A suspect task may be refused for its own sake, so it does not make the others wait longer. */
    void onRefusal(Sample sample, Learner.Refusal refusal, boolean isSuspect, double usualGap, double now) {
        lostTask |= refusal.losesTask();
        refusalTime = Math.max(refusalTime / 2, now - sample.startedAt);
        paused += Math.max(0, now + refusal.pause() - Math.max(now, pausedUntil));
        pausedUntil = Math.max(pausedUntil, now + refusal.pause());
        if (isProbe(sample)) {
            double grown = Math.max(GROWTH * interval, Math.max(usualGap, refusalTime));
            interval = isSuspect && isShut() ? interval : Math.min(grown, longestInterval(usualGap, now));
            boolean isShutOut = now - first.startedAt > QuietPeriod.PERIOD;
            shutUntil = isShutOut ? Math.min(now + interval, quiet.nextProbeAt(now)) : now + interval;
            probe = null;
        }
    }

    private double longestInterval(double usualGap, double now) {
        double usual = Math.max(LONG_INTERVAL, LONG_INTERVAL_IN_GAPS * usualGap);
        return Math.max(Math.min(LONGEST_INTERVAL, usual), PART * (now - first.startedAt));
    }

    private double survival() {
        return Math.max(SURVIVAL * refusalTime, Math.min(LATE_REFUSAL, interval / 2));
    }

    boolean isProbe(Sample sample) {
        return sample == probe;
    }

    /** Whether a probe has been let in. */
    boolean isOver(double now) {
        return probe != null && (!probe.isUnderWay() || now >= probe.startedAt + survival());
    }

    // Once it is over

    Sample lastProbe() {
        return requireNonNull(probe);
    }

    /** About when the server took attempts again. If work ran out meanwhile, that was long before the probe. */
    double endedAt() {
        double reopenedAt = Math.max(first.startedAt, Math.max(shutUntil - interval / 2, pausedUntil));
        return Math.min(lastProbe().startedAt, reopenedAt);
    }

    double length() {
        return endedAt() - first.startedAt;
    }

    /** The seconds of it that the server asked for. */
    double paused() {
        return paused;
    }
}
