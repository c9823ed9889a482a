package dev.headway.engine;

import static java.util.Objects.requireNonNull;

import dev.headway.limit.LearnedLimit;
import dev.headway.limit.RateLimit;
import dev.headway.observe.SchedulerListener;
import dev.headway.observe.Stats;
import dev.headway.task.Task;
import dev.headway.task.WaitReason;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Steering and asking a whole scheduler, as {@link KeyRegistry} does one key. Each method takes the lock. */
public final class Controls {
    private final Engine engine;
    private final Admission admission;
    private final Limits overall;
    private final Waiters waiters;

    Controls(Engine engine) {
        this.engine = engine;
        this.admission = engine.admission;
        this.overall = admission.overall;
        this.waiters = engine.waiters;
    }

    // Steering

    /** A scheduler that has shut down must reach its end, so it cannot be paused. */
    public void setPaused(boolean paused) {
        engine.change(() -> overall.paused = paused && (overall.paused || !engine.isShutDown));
    }

    public void setMaxConcurrency(int slots) {
        engine.change(() -> overall.maxSlots = slots);
    }

    public void setRateLimits(List<RateLimit> limits) {
        engine.change(() -> {
            overall.setRateLimits(limits);
            admission.markChanged(requireNonNull(engine.keys().find(null)));
            if (limits.stream().anyMatch(RateLimit::countsCost)) {
                engine.tasks.evict(engine.tasks.openTasks());
            }
        });
    }

    public int cancelWaiting() {
        return engine.update(() -> engine.tasks.cancel(engine.tasks.openTasks(), false));
    }

    /** It may be changed at any time. */
    public List<SchedulerListener> listeners() {
        return engine.events.listeners();
    }

    // Shutting down

    public void shutdown() {
        engine.change(() -> {
            overall.paused = false;
            engine.shutDown();
            evictPaused();
        });
    }

    public void shutdown(Duration grace) {
        engine.change(() -> {
            engine.timers.start(grace, () -> engine.afterUnlock(this::shutdownNow));
            engine.shutDown();
            evictPaused();
        });
    }

    public void shutdownNow() {
        engine.change(() -> {
            overall.paused = false;
            engine.shutDown();
            engine.attempts.cancelEverything();
        });
    }

    /** From now on, no task waits for a paused key. */
    public void beginClosing() {
        engine.change(() -> {
            engine.queuePolicy.keysStayPaused = true;
            evictPaused();
        });
    }

    /** Shuts down if idle, in one step, so that no task slips in between. */
    public boolean shutDownIfIdle() {
        return engine.update(() -> {
            if (engine.idle) {
                engine.shutDown();
            }
            return engine.idle;
        });
    }

    private void evictPaused() {
        if (overall.paused || engine.keys().all().anyMatch(key -> key.limits.paused)) {
            engine.tasks.evict(engine.tasks.openTasks());
        }
    }

    // Waiting

    public CompletableFuture<@Nullable Void> whenIdle() {
        return engine.read(waiters::whenIdle);
    }

    public CompletableFuture<@Nullable Void> whenIdleOrFailed() {
        return engine.read(waiters::whenIdleOrFailed);
    }

    public CompletableFuture<@Nullable Void> whenShutDown() {
        return engine.read(waiters::whenShutDown);
    }

    public CompletableFuture<@Nullable Void> whenNoneRunning() {
        return engine.read(waiters::whenNoneRunning);
    }

    public CompletableFuture<@Nullable Void> whenWaitingBelow(int threshold) {
        return engine.read(() -> waiters.whenWaitingBelow(threshold));
    }

    /** Completes when {@link #isVacant} next becomes true. */
    public CompletableFuture<@Nullable Void> whenNextVacant() {
        return engine.read(waiters::whenNextVacant);
    }

    // Asking

    /** Whether slots stand empty because no waiting task's key lets it start. */
    public boolean isVacant() {
        return engine.read(() -> {
            boolean isVacant = waiters.isVacant();
            engine.timers.updateAlarm(!engine.idle);
            return isVacant;
        });
    }

    public boolean isPaused() {
        return engine.read(() -> overall.paused);
    }

    public int maxConcurrency() {
        return engine.read(() -> overall.maxSlots);
    }

    public List<RateLimit> rateLimits() {
        return engine.read(overall::rateLimits);
    }

    public Optional<LearnedLimit> learnedLimit() {
        return engine.read(overall::learnedLimit);
    }

    public Stats stats() {
        return engine.read(engine.tasks::stats);
    }

    public List<Task<?>> tasks() {
        return Collections.unmodifiableList(engine.read(engine.tasks::openTasks));
    }

    public Map<WaitReason, Integer> waitingByReason() {
        return engine.read(engine.waitReasons::count);
    }

    public int openBreakers() {
        return engine.read(() ->
                (int) Stream.concat(Stream.of(overall), engine.keys().all().map(key -> key.limits))
                        .filter(Limits::hasOpenBreaker)
                        .count());
    }

    public String describe() {
        return engine.read(() ->
                "scheduler \"" + engine.name() + "\" (limit " + overall.maxSlots + (overall.paused ? ", paused" : "")
                        + (engine.isShutDown ? ", shut down" : "") + "): " + engine.tasks.stats());
    }
}
