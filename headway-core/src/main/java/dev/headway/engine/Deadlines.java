package dev.headway.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.headway.task.WaitReason;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.DoubleUnaryOperator;

/**
 * A task's total timeout and longest wait. Used under the lock.
 *
 * <p>Under a backlog, the oldest task is the one with the least time left. Starting it would waste the slot, and so would every
 * later start. So this keeps an estimate of the time that an attempt needs, and a task with less goes last. The estimate is
 * a share of the total timeout, so that it fits quick and slow tasks alike.
 */
final class Deadlines {
    /** The estimate moves towards so many times a success's time, by this part of the way. */
    private static final double MARGIN = 1.5;

    private static final double GAIN = 1.0 / 16;

    /** A task that has only just come never goes last. */
    private static final double MOST_NEEDED = 0.9;

    /** An attempt that is cut short with less than this share needed twice as much. One with more may just have hung. */
    private static final double AMPLE = 0.5;

    /** Any other wait is the limits doing their work. */
    private static final Set<WaitReason> STANDSTILL =
            EnumSet.of(WaitReason.PAUSED, WaitReason.BREAKER, WaitReason.SHARED_LIMIT_UNREACHABLE);

    private final Engine engine;
    private final Timers timers;

    /** Of all keys. It stands in for a key that has no estimate of its own yet. */
    private double timeNeeded;

    Deadlines(Engine engine) {
        this.engine = engine;
        this.timers = engine.timers;
    }

    void startTotalTimeout(ScheduledTask<?> task) {
        Duration limit = task.options.totalTimeout().orElse(null);
        task.totalTimer = limit == null ? null : start(task, limit, "total timeout");
    }

    void startMaxWait(ScheduledTask<?> task) {
        Duration limit = task.options.maxWait().orElse(null);
        task.waitTimer = limit == null ? null : start(task, limit, "max wait");
    }

    /** A task that was read ahead has its whole total timeout from its first start. */
    void beforeStart(ScheduledTask<?> task) {
        if (task.totalTimer != null && task.isReadAhead() && task.attempts == 0) {
            timers.set(task.totalTimer, timers.after(task.options.totalTimeout().orElseThrow()));
        }
    }

    private Timers.Timer start(ScheduledTask<?> task, Duration limit, String setting) {
        if (!task.isReadAhead()) {
            return timers.start(limit, () -> expire(task, limit, setting));
        }
        ReadAhead deadline = new ReadAhead(task, limit, setting);
        deadline.restart();
        return deadline.timer;
    }

    private void expire(ScheduledTask<?> task, Duration limit, String setting) {
        Attempt attempt = task.attempt;
        if (attempt != null && !attempt.abandoned) {
            attempt.timedOut = true;
            double had = shareSinceStart(attempt);
            revise(attempt.key, estimate -> Math.max(estimate, had < AMPLE ? 2 * had : towards(had, estimate)));
        }
        Throwable timeout = task.attempts == 0 && task.key != null
                ? Failures.waitTimeout(task, task.key, setting, limit)
                : Failures.timeout(task, setting, limit, (Throwable) task.outcome);
        engine.tasks.endTask(task, null, timeout, true);
    }

    void onSuccess(Attempt attempt) {
        if (attempt.task().totalTimer != null && !attempt.task().demand.needsOnlySlots()) {
            double took = shareSinceStart(attempt);
            revise(attempt.key, estimate -> towards(took, estimate));
        }
    }

    private static double towards(double took, double estimate) {
        return estimate + GAIN * (MARGIN * took - estimate);
    }

    boolean mustGoLast(ScheduledTask<?> task) {
        KeyState key = task.key;
        if (task.totalTimer == null || key == null || task.position == TaskQueue.Position.LAST) {
            return false;
        }
        boolean isExempt = key.settings.isStrictOrder()
                || task.demand.needsOnlySlots()
                || (task.isReadAhead() && task.attempts == 0);
        return !isExempt
                && share(Timers.deadlineOf(task.totalTimer) - timers.now(), task)
                        < Math.min(estimateFor(key), MOST_NEEDED);
    }

    private double estimateFor(KeyState key) {
        return Double.isNaN(key.timeNeeded) ? timeNeeded : key.timeNeeded;
    }

    private void revise(KeyState key, DoubleUnaryOperator revision) {
        key.timeNeeded = revision.applyAsDouble(estimateFor(key));
        timeNeeded = revision.applyAsDouble(timeNeeded);
    }

    private double shareSinceStart(Attempt attempt) {
        return share(timers.now() - attempt.startedAt, attempt.task());
    }

    private static double share(long nanos, ScheduledTask<?> task) {
        return (double) nanos / Timers.nanos(task.options.totalTimeout().orElseThrow());
    }

    /** Before its first start, a task that was read ahead fails only if the queue that it waits in has stood still, for a pause or a breaker. */
    private final class ReadAhead {
        final Timers.Timer timer = new Timers.Timer(this::onDue);
        private final ScheduledTask<?> task;
        private final Duration limit;
        private final String setting;
        private long overallStarts;
        private long keyStarts;

        ReadAhead(ScheduledTask<?> task, Duration limit, String setting) {
            this.task = task;
            this.limit = limit;
            this.setting = setting;
        }

        void restart() {
            overallStarts = engine.admission.overall.startCount();
            keyStarts = startsOfItsKeys();
            timers.set(timer, timers.after(limit));
        }

        private void onDue() {
            if (task.attempts == 0 && !limit.isZero() && isMoving(requireNonNull(task.key))) {
                restart();
            } else {
                expire(task, limit, setting);
            }
        }

        private boolean isMoving(KeyState key) {
            boolean waitsForOthers = key.isInHeap() && engine.admission.overall.startCount() != overallStarts;
            return waitsForOthers
                    || startsOfItsKeys() != keyStarts
                    || !STANDSTILL.contains(engine.waitReasons.of(task));
        }

        /** The starts of the key that holds it back, if it is parked, and else of its first key. */
        private long startsOfItsKeys() {
            KeyState parkedAt = task.list == null ? null : task.list.parkedAt;
            return requireNonNullElse(parkedAt, requireNonNull(task.key)).starts;
        }
    }
}
