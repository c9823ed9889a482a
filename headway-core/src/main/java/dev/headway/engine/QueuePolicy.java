package dev.headway.engine;

import dev.headway.limit.Quota;
import dev.headway.limit.RateLimit;
import dev.headway.task.QueueFullException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Says which tasks may wait: none that could never start, that finds its queue full, or that must fail fast. Used under the lock. */
final class QueuePolicy {
    /** What one key, or the scheduler if that is null, has against a task. */
    private interface Check<R> {
        @Nullable
        R apply(ScheduledTask<?> task, Limits limits, @Nullable KeyState key, boolean getsReports);
    }

    private final Engine engine;
    private final Config config;
    private final Admission admission;

    /** Once the scheduler is closing, nobody will resume a key. */
    boolean keysStayPaused;

    QueuePolicy(Engine engine, Config config) {
        this.engine = engine;
        this.config = config;
        this.admission = engine.admission;
    }

    /** Throws if the task could never start. */
    void requireFit(ScheduledTask<?> task, KeyState key) {
        IllegalArgumentException misfit =
                task.demand.fitsEveryLimit() ? null : firstObjection(task, key, QueuePolicy::misfit);
        if (misfit != null) {
            throw misfit;
        }
    }

    private static @Nullable IllegalArgumentException misfit(
            ScheduledTask<?> task, Limits limits, @Nullable KeyState key, boolean getsReports) {
        if (task.demand.weight() > limits.maxSlots) {
            String setting = key == null ? "maxConcurrency" : "maxConcurrencyPerKey for " + key.describe();
            return Failures.misfit(task, "weight " + task.demand.weight(), setting, limits.maxSlots);
        }
        RateLimit tooLow = limits.rateLimitBelow(task.demand);
        if (tooLow == null) {
            return null;
        }
        String setting = key == null ? "the cost limit" : "the cost limit per key for " + key.describe();
        return Failures.misfit(
                task, cost(tooLow.costName()) + " " + task.demand.amount(tooLow), setting, tooLow.limit());
    }

    /** What a task must end with instead of waiting, if anything: whether it arrives, is queued, or is to be retried. */
    @Nullable
    Supplier<RuntimeException> eviction(ScheduledTask<?> task, KeyState key) {
        return firstObjection(task, key, this::eviction);
    }

    private @Nullable Supplier<RuntimeException> eviction(
            ScheduledTask<?> task, Limits limits, @Nullable KeyState key, boolean getsReports) {
        if (limits.paused && (key == null ? engine.isShutDown : keysStayPaused)) {
            return () -> Failures.cancellation(task);
        }
        if (task.demand.needsOnlySlots() || !limits.hasLimiters()) {
            return null;
        }
        RateLimit rate = limits.rateLimitBelow(task.demand);
        if (rate != null) {
            return () -> tooCostly(task, rate.costName(), "the new cost limit of " + rate.limit());
        }
        Quota quota = limits.quotaBelow(task.demand);
        if (quota != null) {
            return () -> tooCostly(
                    task, quota.costName(), "the whole quota of " + quota.limit() + " that the server reported");
        }
        Throwable failure = getsReports ? limits.failsFastFor() : null;
        if (failure == null) {
            return null;
        }
        Duration retryAfter = engine.waitReasons
                .timeUntil(limits.timedOpening(task.demand, true))
                .orElse(null);
        return () -> Failures.breakerOpen(task, key == null ? "the scheduler" : key.describe(), failure, retryAfter);
    }

    private static RuntimeException tooCostly(ScheduledTask<?> task, Optional<String> name, String limit) {
        return new Failures.TooCostly(
                task, "its " + cost(name) + " of " + task.demand.cost(name) + " exceeds " + limit);
    }

    private static String cost(Optional<String> name) {
        return name.map(text -> "\"" + text + "\" cost").orElse("cost");
    }

    private <R> @Nullable R firstObjection(ScheduledTask<?> task, KeyState first, Check<R> check) {
        R objection = objection(task, first, task.route.reportsToFirstKey(), check);
        for (int i = 0; objection == null && i < task.route.others.size(); i++) {
            objection = objection(task, task.route.others.get(i), false, check);
        }
        return objection != null ? objection : check.apply(task, admission.overall, null, true);
    }

    /** A pool objects only if all members that could run the task do. */
    private static <R> @Nullable R objection(ScheduledTask<?> task, KeyState key, boolean getsReports, Check<R> check) {
        if (!(key instanceof KeyPool pool)) {
            return check.apply(task, key.limits, key, getsReports);
        }
        R objection = null;
        for (KeyState member : pool.members) {
            if (!pool.isTooSmall(member, task.demand)) {
                objection = check.apply(task, member.limits, member, true);
                if (objection == null) {
                    return null;
                }
            }
        }
        return objection;
    }

    // A full queue

    /** A producer always gets one place: with none, it would not have its turn beside tasks that wait for other limits. */
    boolean hasPlaceFor(ScheduledTask<?> task, KeyState key, boolean isProducer) {
        int least = isProducer ? 1 : 0;
        if (engine.tasks.waiting < Math.max(config.maxWaiting(), least)
                && key.ownWaiting() < Math.max(maxWaitingOf(key), least)) {
            return true;
        }
        int keyPlaces = Math.min(config.maxWaiting(), maxWaitingOf(key));
        return !isProducer
                && engine.sharedLimit != null
                && engine.sharedLimit.awaitsOnlyALease(
                        task, key, engine.tasks.waiting - config.maxWaiting(), key.queue.size() - keyPlaces);
    }

    private int maxWaitingOf(KeyState key) {
        return key.name == null ? Integer.MAX_VALUE : key.settings.maxWaiting().orElse(config.maxWaitingPerKey());
    }

    QueueFullException queueFull(ScheduledTask<?> task, KeyState key) {
        boolean isKeys = key.ownWaiting() >= maxWaitingOf(key);
        String reason = isKeys
                ? "the queue of " + key.describe() + " is full (its maxWaiting is " + maxWaitingOf(key) + ")"
                : "the queue is full (maxWaiting is " + config.maxWaiting() + ")";
        Duration retryAfter = engine.waitReasons.timeUntilAllowed(task, key).orElse(null);
        return new QueueFullException(Failures.refused(task, reason), isKeys ? key.name : null, retryAfter);
    }
}
