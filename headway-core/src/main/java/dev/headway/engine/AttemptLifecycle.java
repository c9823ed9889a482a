package dev.headway.engine;

import static java.util.Objects.requireNonNullElse;

import dev.headway.task.Verdict;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Takes an attempt from its admission to its release: charges the limits, hears how the work went, and stops work that is no
 * longer wanted. Used under the lock, unless a method says otherwise.
 */
final class AttemptLifecycle {
    /** How long a stage that was asked to stop may keep its slots. No usual client waits longer for an answer. */
    private static final Duration ABANDONED_STAGE_TIMEOUT = Duration.ofMinutes(10);

    /** A virtual thread that has not begun after this long is waiting for a carrier. */
    private static final Duration NO_CARRIER = Duration.ofMillis(50);

    private final Engine engine;
    private final Config config;
    private final TaskLifecycle tasks;
    private final Timers timers;
    private final Admission admission;
    private final Deadlines deadlines;
    private final EventDispatcher events;
    private final @Nullable SharedLimitClient sharedLimit;
    private final Executor blockingExecutor;
    private final Executor platformThreads;
    private final boolean needsCarriers;

    /** Attempts that go on though their task has ended, and that nothing has interrupted. */
    private final Set<Attempt> lingering = new LinkedHashSet<>();

    AttemptLifecycle(Engine engine, Threads threads, Executor platformThreads) {
        this.engine = engine;
        this.platformThreads = platformThreads;
        config = engine.config();
        tasks = engine.tasks;
        timers = engine.timers;
        admission = engine.admission;
        deadlines = engine.deadlines;
        events = engine.events;
        sharedLimit = engine.sharedLimit;
        boolean usesVirtualThreads = config.blockingExecutor() == null && Threads.hasVirtualThreads();
        blockingExecutor = usesVirtualThreads
                ? threads.virtualThreads()
                : requireNonNullElse(config.blockingExecutor(), platformThreads);
        needsCarriers = usesVirtualThreads && engine.timeSource() instanceof SystemTime;
    }

    // Starting

    /** Charges a new attempt to all limits, and leaves it to be started. */
    void begin(ScheduledTask<?> task) {
        deadlines.beforeStart(task);
        Route route = task.route;
        if (route.pool != null && (sharedLimit == null || task.demand.needsOnlySlots())) {
            route.member = route.pool.choose(task.demand, route.member);
        }
        Attempt attempt = task.begin();
        attempt.key.underWay.add(task);
        attempt.permits = admission.acquire(attempt);
        if (sharedLimit != null) {
            sharedLimit.bind(attempt);
        }
        attempt.startedAt = task.totalTimer == null ? 0 : timers.now();
        Duration timeout = task.options.timeout().orElse(null);
        if (timeout != null) {
            attempt.timeout = timers.start(timeout, () -> onTimeout(attempt, timeout));
        }
        if (needsCarriers && executorOf(task) == blockingExecutor && (timeout != null || task.totalTimer != null)) {
            attempt.standIn = timers.start(NO_CARRIER, () -> standIn(attempt));
        }
        events.onStarted(task);
        engine.effects().toStart = attempt;
    }

    /** Sets the work going, and returns its result if it is over already. Not under the lock. */
    Attempt.@Nullable Result start(Attempt attempt) {
        return attempt.start(executorOf(attempt.task()));
    }

    /** Null for the thread that starts the attempt. */
    private @Nullable Executor executorOf(ScheduledTask<?> task) {
        return task.kind == Work.Kind.BLOCKING
                ? requireNonNullElse(task.callerThread(), blockingExecutor)
                : config.startExecutor();
    }

    /** Tasks that compute can occupy every carrier. An attempt whose time is running then gets a platform thread. */
    private void standIn(Attempt attempt) {
        if (!attempt.isClaimed()) {
            engine.afterUnlock(() -> attempt.runOn(platformThreads));
        }
    }

    // Ending

    /** Asks the user's predicates about a result, so not under the lock. Returns the change to make under it. */
    Runnable judge(Attempt attempt, Attempt.Result result) {
        Throwable failure = result.failure();
        if (failure == null) {
            return () -> onSuccess(attempt, result.value());
        }
        FailurePolicy.Decision decision = engine.failurePolicy.onFailure(attempt, failure);
        return () -> onFailure(attempt, decision);
    }

    private void onSuccess(Attempt attempt, @Nullable Object value) {
        boolean counts = attempt.isAwaited();
        if (counts) {
            report(attempt, FailurePolicy.Feedback.SUCCESS);
            deadlines.onSuccess(attempt);
        }
        endWork(attempt);
        if (counts && attempt.continuation != null) {
            tasks.continueUnder(attempt, attempt.continuation);
        } else if (counts) {
            tasks.endTask(attempt.task(), value, null, false);
        }
    }

    /** An attempt that timed out can still be told to slow down. */
    private void onFailure(Attempt attempt, FailurePolicy.Decision decision) {
        boolean counts = attempt.isAwaited();
        boolean isLateRefusal =
                attempt.timedOut && !attempt.workIsOver && decision.feedback().verdict() == Verdict.THROTTLED;
        List<ScheduledTask<?>> givenUp = counts || isLateRefusal ? report(attempt, decision.feedback()) : List.of();
        endWork(attempt);
        if (counts) {
            tasks.retryOrEnd(attempt.task(), decision);
        }
        tasks.endAll(givenUp, task -> task.isWaiting() && !task.demand.needsOnlySlots() ? decision.failure() : null);
    }

    /** Tells the limits how an attempt went. Returns the tasks to give up on, if the other side has refused for too long. */
    private List<ScheduledTask<?>> report(Attempt attempt, FailurePolicy.Feedback feedback) {
        boolean isRefusal = feedback.verdict() == Verdict.THROTTLED;
        KeyState blamed = isRefusal && attempt.blamesPartition ? engine.partitions.reportedToBy(attempt) : null;
        admission.pauseFor(requireNonNullElse(blamed, attempt.reportsTo), feedback.pause());
        if (feedback.verdict() == Verdict.INCONCLUSIVE || attempt.task().demand.needsOnlySlots()) {
            return List.of();
        }
        tasks.throttled += isRefusal ? 1 : 0;
        admission.update(attempt, permit -> {
            if (!isRefusal || Partitions.hearsRefusal(permit, blamed)) {
                permit.report(feedback);
            }
        });
        return engine.refusals.onFeedback(requireNonNullElse(attempt.task().route.pool, attempt.key), feedback);
    }

    private void endWork(Attempt attempt) {
        if (!attempt.workIsOver) {
            attempt.workIsOver = true;
            timers.cancel(attempt.timeout);
            timers.cancel(attempt.standIn);
            if (attempt.abandoned) {
                attempt.bodies.forEach(engine::afterUnlock);
            }
            release(attempt);
        }
    }

    /** Notes that a body is being read. Returns false if it is too late for that. */
    boolean beginBody(Attempt attempt, Runnable ifDropped) {
        if (!attempt.workIsOver) {
            attempt.bodies = Effects.with(attempt.bodies, ifDropped);
            attempt.pending++;
            lingering.add(attempt);
        }
        return !attempt.workIsOver;
    }

    void endBody(Attempt attempt, Runnable ifDropped) {
        attempt.bodies.remove(ifDropped);
        release(attempt);
    }

    /** Gives back all that an attempt took, once nothing of it is pending. */
    private void release(Attempt attempt) {
        if (--attempt.pending > 0) {
            return;
        }
        freeSlots(attempt);
        admission.end(attempt);
        if (!lingering.isEmpty()) {
            lingering.remove(attempt);
        }
        if (sharedLimit != null) {
            sharedLimit.finish(attempt);
        }
    }

    void releaseSlotsEarly(Attempt attempt) {
        if (attempt.holdsSlots && sharedLimit != null) {
            sharedLimit.releaseSlots(attempt);
        }
        freeSlots(attempt);
    }

    private void freeSlots(Attempt attempt) {
        if (attempt.holdsSlots) {
            attempt.holdsSlots = false;
            admission.update(attempt, Limits.Permit::freeSlots);
            events.onSlotReleased(attempt.task());
        }
    }

    // Stopping

    private void onTimeout(Attempt attempt, Duration timeout) {
        attempt.abandoned = true;
        attempt.timedOut = true;
        attempt.superseded = true; // Until the decision says otherwise.
        attempt.pending++;
        engine.afterUnlock(
                () -> failTimedOut(attempt, Failures.timeout(attempt.task(), "attempt timeout", timeout, null)));
    }

    /** Not under the lock. The caller of {@code call} cannot make another attempt, or throw, until this one has returned. */
    private void failTimedOut(Attempt attempt, Throwable timeout) {
        ScheduledTask<?> task = attempt.task();
        FailurePolicy.Decision decision = engine.failurePolicy.decide(attempt, timeout, true);
        attempt.superseded = decision.retryDelay() != null;
        Runnable retryOrEnd = () -> {
            if (!task.hasEnded()) {
                tasks.retryOrEnd(task, decision);
            }
        };
        Executor caller = task.callerThread();
        if (caller != null) {
            caller.execute(() -> engine.change(retryOrEnd));
        }
        engine.change(() -> {
            report(attempt, decision.feedback());
            if (caller == null) {
                retryOrEnd.run();
            }
            stop(attempt, true, true);
            release(attempt);
        });
    }

    /** Without an interrupt the work goes on, until the first of its timeouts stops it. */
    void abandon(Attempt attempt, boolean mayInterrupt) {
        attempt.abandoned = true;
        long deadline = Math.min(Timers.deadlineOf(attempt.timeout), Timers.deadlineOf(attempt.task().totalTimer));
        timers.cancel(attempt.timeout);
        stop(attempt, true, mayInterrupt);
        if (!mayInterrupt) {
            lingering.add(attempt);
            attempt.timeout = new Timers.Timer(() -> stop(attempt, false, true));
            timers.set(attempt.timeout, deadline);
        }
    }

    /** The slots stay taken until this has returned too, since {@code HttpClient} completes its future before it closes the socket. */
    private void stop(Attempt attempt, boolean runHooks, boolean mayInterrupt) {
        attempt.pending++;
        if (mayInterrupt) {
            timers.cancel(attempt.timeout);
            lingering.remove(attempt);
        }
        engine.afterUnlock(() -> {
            attempt.stop(runHooks, mayInterrupt);
            engine.change(() -> {
                boolean isStage = attempt.task().kind != Work.Kind.BLOCKING
                        && attempt.task().options.isInterruptible();
                if (mayInterrupt && isStage && !attempt.workIsOver) {
                    timers.cancel(attempt.timeout);
                    attempt.timeout = timers.start(ABANDONED_STAGE_TIMEOUT, () -> giveUpOn(attempt));
                }
                release(attempt);
            });
        });
    }

    private void giveUpOn(Attempt attempt) {
        String message =
                "The stage of " + attempt.task().describe() + " has not ended " + ABANDONED_STAGE_TIMEOUT.toMinutes()
                        + " minutes after it was cancelled or timed out. Its slot is given back";
        engine.afterUnlock(() -> Failures.log(message, null));
        endWork(attempt);
    }

    /** Also reaches the work that {@code cancel(false)} has let go on, and the bodies that are being read. */
    void cancelEverything() {
        List<Attempt> goingOn = List.copyOf(lingering);
        tasks.cancel(tasks.openTasks(), true);
        for (Attempt attempt : goingOn) {
            stop(attempt, !attempt.abandoned, true);
            attempt.abandoned = true;
        }
    }
}
