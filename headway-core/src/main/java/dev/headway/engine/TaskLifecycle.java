package dev.headway.engine;

import static java.util.Objects.requireNonNull;

import dev.headway.internal.Causes;
import dev.headway.observe.Stats;
import dev.headway.task.Task;
import dev.headway.task.TaskOptions;
import dev.headway.task.TaskStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes a task from {@code add} to its end: into the queue, out of it for each attempt, and back for a retry.
 *
 * <p>The public methods take the lock. The others are called under it, unless they say otherwise.
 */
public final class TaskLifecycle {
    private enum Arrival {
        SETTLED,
        /** A key's limits must be asked for. Or the task needs no place in the queue, but another has had this hold's start. */
        TRY_AGAIN,
        QUEUE_FULL
    }

    private record Snapshot(
            int running,
            int waiting,
            long added,
            long succeeded,
            long failed,
            long cancelled,
            long rejected,
            long throttled)
            implements Stats {
        @Override
        public String toString() {
            return running + " running, " + waiting + " waiting, " + succeeded + " succeeded, " + failed + " failed, "
                    + cancelled + " cancelled, " + rejected + " rejected";
        }
    }

    private final Engine engine;
    private final Config config;
    private final Timers timers;
    private final Admission admission;
    private final KeyRegistry keys;
    private final QueuePolicy queuePolicy;
    private final Deadlines deadlines;
    private final EventDispatcher events;
    private final Waiters waiters;
    private final @Nullable SharedLimitClient sharedLimit;

    /** The tasks that are queued or back off. */
    int waiting;

    long throttled;
    private long lastId;
    private long added;
    private long rejected;
    private long succeeded;
    private long failed;
    private long cancelled;

    TaskLifecycle(Engine engine) {
        this.engine = engine;
        config = engine.config();
        timers = engine.timers;
        admission = engine.admission;
        keys = engine.keys();
        queuePolicy = engine.queuePolicy;
        deadlines = engine.deadlines;
        events = engine.events;
        waiters = engine.waiters;
        sharedLimit = engine.sharedLimit;
    }

    // Adding

    /** Adds a task, with the scheduler's defaults for what the options leave unset. */
    public <T extends @Nullable Object> Task<T> add(Work work, TaskOptions options) {
        TaskOptions merged = engine.withDefaults(options);
        return add(new ScheduledTask<>(engine, work, merged, merged.priority()));
    }

    public <T extends @Nullable Object> Task<T> add(Work work, int priority) {
        return add(new ScheduledTask<>(engine, work, config.defaults(), priority));
    }

    public <T extends @Nullable Object> ScheduledTask<T> add(ScheduledTask<T> task) {
        if (giveContext(task)) {
            submit(task, false);
        }
        return task;
    }

    /** For a task that serves many callers. The options must have the scheduler's defaults in them. */
    public <T extends @Nullable Object> Task<T> addWithoutContext(Work work, TaskOptions options) {
        ScheduledTask<T> task = new ScheduledTask<>(engine, work, options, options.priority());
        submit(task, false);
        return task;
    }

    /**
     * Adds a task that has its context, and returns null. If the queue is full, adds nothing, and returns a future that
     * completes when it is worth offering the task again.
     */
    public @Nullable CompletableFuture<@Nullable Void> offer(ScheduledTask<?> task) {
        return submit(task, true);
    }

    /** Gives a task this thread's context. If the propagator throws, the task is added as failed and this returns false. */
    public boolean giveContext(ScheduledTask<?> task) {
        try {
            CapturedContext context = engine.captureContext();
            if (context != null) {
                task.runIn(context);
            }
            return true;
        } catch (Throwable thrown) {
            addFailed(task, Causes.unwrapCompletion(thrown));
            return false;
        }
    }

    private void addFailed(ScheduledTask<?> task, Throwable failure) {
        engine.change(() -> acceptAsFailed(task, () -> failure));
    }

    public void addCancelled(ScheduledTask<?> task) {
        engine.change(() -> acceptAsFailed(task, () -> Failures.cancellation(task)));
    }

    /** Not under the lock: the shared limit and the function that gives a key's limits are user code. */
    private @Nullable CompletableFuture<@Nullable Void> submit(ScheduledTask<?> task, boolean waitsForRoom) {
        if (sharedLimit != null) {
            sharedLimit.requireFit(task);
        }
        Map<String, KeyRegistry.Answer> given = config.keyLimits() == null ? Map.of() : new HashMap<>();
        while (true) {
            Arrival arrival = arrive(task, given, waitsForRoom);
            if (arrival == Arrival.SETTLED) {
                return null;
            } else if (arrival == Arrival.QUEUE_FULL) {
                return whenMayEnter(task, given);
            }
            try {
                engine.read(() -> keys.lackingLimits(task.options, given))
                        .forEach(name -> given.put(name, keys.askLimits(name)));
            } catch (Throwable thrown) {
                addFailed(task, Causes.unwrapCompletion(thrown));
                return null;
            }
        }
    }

    private Arrival arrive(ScheduledTask<?> task, Map<String, KeyRegistry.Answer> given, boolean waitsForRoom) {
        try {
            return engine.update(() -> admit(task, given, waitsForRoom));
        } catch (IllegalArgumentException misfit) {
            engine.startWhatMayStart(); // Forgets the keys that were made for it.
            throw misfit;
        }
    }

    private Arrival admit(ScheduledTask<?> task, Map<String, KeyRegistry.Answer> given, boolean waitsForRoom) {
        boolean lacksLimits = !keys.lackingLimits(task.options, given).isEmpty();
        if (lacksLimits && !engine.isShutDown) {
            return Arrival.TRY_AGAIN;
        }
        KeyState key = keys.route(task, given);
        if (!lacksLimits) {
            queuePolicy.requireFit(task, key);
        }
        Supplier<RuntimeException> eviction =
                engine.isShutDown ? () -> Failures.cancellation(task) : queuePolicy.eviction(task, key);
        if (eviction != null) {
            acceptAsFailed(task, eviction);
        } else if (startsAtOnce(task, key)) {
            accept(task);
            attach(task, key);
            deadlines.startTotalTimeout(task);
            engine.attempts.begin(task);
        } else if (queuePolicy.hasPlaceFor(task, key, waitsForRoom)) {
            accept(task);
            enqueue(task, key, TaskQueue.Position.IN_ORDER);
            deadlines.startTotalTimeout(task);
            deadlines.startMaxWait(task);
            startNext();
        } else if (sharedLimit == null && startNext()) {
            // The queue was full, but a task was about to leave it, as in a callback of the task that freed a slot.
            return admit(task, given, waitsForRoom);
        } else if (engine.hasAttemptToStart() && admission.allows(task, key)) {
            return Arrival.TRY_AGAIN;
        } else if (waitsForRoom) {
            return Arrival.QUEUE_FULL;
        } else {
            reject(task, () -> queuePolicy.queueFull(task, key));
        }
        return Arrival.SETTLED;
    }

    private boolean startsAtOnce(ScheduledTask<?> task, KeyState key) {
        return sharedLimit == null && !engine.hasAttemptToStart() && admission.wouldStartAtOnce(task, key);
    }

    private CompletableFuture<@Nullable Void> whenMayEnter(
            ScheduledTask<?> task, Map<String, KeyRegistry.Answer> given) {
        return engine.update(() -> waiters.whenMayEnter(() -> {
            if (engine.isShutDown || !keys.lackingLimits(task.options, given).isEmpty()) {
                return true;
            }
            KeyState key = keys.route(task, given);
            return startsAtOnce(task, key)
                    || queuePolicy.hasPlaceFor(task, key, true)
                    || queuePolicy.eviction(task, key) != null;
        }));
    }

    private void accept(ScheduledTask<?> task) {
        task.id = ++lastId;
        added++;
        engine.putOffIdleness();
        events.onAdded(task);
    }

    /** Adds a task that ends at once, without running. Its failure is made only once the task has an id to name. */
    private void acceptAsFailed(ScheduledTask<?> task, Supplier<? extends Throwable> failure) {
        if (engine.isShutDown) {
            reject(task, () -> Failures.rejection(task, "the scheduler is shut down"));
        } else {
            accept(task);
            endTask(task, null, failure.get(), false);
        }
    }

    /** Its one event goes past the mailboxes, so that refusals do not keep the scheduler from being idle. */
    private void reject(ScheduledTask<?> task, Supplier<RuntimeException> reason) {
        task.id = ++lastId;
        Throwable refusal = reason.get();
        rejected++;
        task.end(TaskStatus.REJECTED, refusal);
        engine.effects().announce(() -> {
            events.tellAll(listener -> listener.onRejected(task, refusal));
            task.publish();
        });
        waiters.onFailure(refusal);
    }

    // Waiting

    /** Puts a task under its keys, and in the queue of the first. */
    private void enqueue(ScheduledTask<?> task, KeyState key, TaskQueue.Position position) {
        attach(task, key);
        countAsWaiting(task, 1);
        admission.enqueue(task, position);
    }

    private void attach(ScheduledTask<?> task, KeyState key) {
        task.key = key;
        countAsGuest(task, 1);
    }

    private void countAsGuest(ScheduledTask<?> task, int change) {
        for (int i = 0; i < task.route.others.size(); i++) {
            task.route.others.get(i).guests += change;
            admission.markChanged(task.route.others.get(i));
        }
    }

    private void countAsWaiting(ScheduledTask<?> task, int change) {
        if (change > 0) {
            requireNonNull(task.key).beforeTaskWaits(timers);
            for (int i = 0; i < task.route.others.size(); i++) {
                task.route.others.get(i).beforeTaskWaits(timers);
            }
        }
        waiting += change;
        for (int i = 0; i < task.route.others.size(); i++) {
            task.route.others.get(i).guestsWaiting += change;
        }
    }

    private void stopWaiting(ScheduledTask<?> task) {
        timers.cancel(task.waitTimer);
        task.waitTimer = null;
        countAsWaiting(task, -1);
        waiters.onQueueShrunk();
    }

    /** Returns whether it has admitted an attempt, of which each hold of the lock gets one at most. */
    boolean startNext() {
        if (engine.hasAttemptToStart()) {
            return false;
        }
        ScheduledTask<?> task = nextAllowed();
        for (; task != null && Partitions.hasMoved(task); task = nextAllowed()) {
            admission.dequeue(task);
            countAsWaiting(task, -1);
            countAsGuest(task, -1);
            enqueue(task, keys.route(task, Map.of()), task.position);
        }
        if (task == null) {
            return false;
        }
        admission.dequeue(task);
        stopWaiting(task);
        engine.attempts.begin(task);
        return true;
    }

    private @Nullable ScheduledTask<?> nextAllowed() {
        return sharedLimit == null ? admission.nextAllowed() : sharedLimit.nextAllowed();
    }

    void retryOrEnd(ScheduledTask<?> task, FailurePolicy.Decision decision) {
        KeyState key = requireNonNull(task.key);
        Duration delay = decision.retryDelay();
        Supplier<RuntimeException> eviction = delay == null ? null : queuePolicy.eviction(task, key);
        if (delay == null || eviction != null) {
            endTask(
                    task,
                    null,
                    eviction == null ? decision.failure() : Failures.after(decision.failure(), eviction.get()),
                    false);
            return;
        }
        task.attempt = null;
        task.status = TaskStatus.BACKING_OFF;
        task.outcome = decision.failure();
        task.throttledRetries += decision.isThrottledRetry() ? 1 : 0;
        countAsWaiting(task, 1);
        key.backingOff++;
        events.onRetry(task, decision.failure(), delay);
        if (delay.isZero()) {
            requeue(task, key);
        } else {
            task.waitTimer = timers.start(delay, () -> requeue(task, key));
        }
    }

    private void requeue(ScheduledTask<?> task, KeyState key) {
        key.underWay.remove(task);
        key.backingOff--;
        admission.enqueue(task, TaskQueue.Position.FRONT);
        admission.markChanged(key);
        waiters.onRequeue();
    }

    void continueUnder(Attempt attempt, Attempt.Continuation next) {
        ScheduledTask<?> task = attempt.task();
        attempt.key.underWay.remove(task);
        countAsGuest(task, -1);
        task.continueUnder(next.options());
        enqueue(task, keys.route(task, next.keyLimits()), TaskQueue.Position.FRONT);
        evict(List.of(task));
    }

    // Ending

    /** Ends a task wherever it stands: with the failure if there is one, and else with the value. */
    void endTask(ScheduledTask<?> task, @Nullable Object value, @Nullable Throwable failure, boolean mayInterrupt) {
        KeyState key = task.key;
        if (key != null) {
            leave(task, key);
        }
        if (task.attempt != null && task.attempt.isAwaited()) {
            engine.attempts.abandon(task.attempt, mayInterrupt);
        }
        timers.cancel(task.totalTimer);
        task.end(countEnd(failure), failure == null ? value : failure);
        events.onEnded(task);
        engine.effects().publish(task);
        if (failure != null) {
            waiters.onFailure(failure);
        }
    }

    /** The next task of a strict key, and whoever waits for a key, must find this task's future complete. */
    private void leave(ScheduledTask<?> task, KeyState key) {
        if (task.isQueued()) {
            admission.dequeue(task);
        } else {
            key.underWay.remove(task);
            key.backingOff -= task.status == TaskStatus.BACKING_OFF ? 1 : 0;
        }
        if (task.isWaiting()) {
            stopWaiting(task);
        }
        key.unfinished++;
        admission.markUsed(key);
    }

    void onPublished(ScheduledTask<?> task) {
        engine.unfinished--;
        if (task.key != null) {
            task.key.unfinished--;
            admission.markUsed(task.key);
            countAsGuest(task, -1);
            task.key = null;
            task.route = task.route.withoutKeys();
        }
    }

    /** Ends a task from outside. Returns false if it had ended. Not under the lock. */
    boolean withdraw(ScheduledTask<?> task, @Nullable Object value, @Nullable Throwable failure, boolean mayInterrupt) {
        Duration pause = failure == null ? Duration.ZERO : FailurePolicy.pauseAskedBy(failure);
        boolean ended = !task.isDone()
                && engine.update(() -> {
                    if (task.hasEnded()) {
                        return false;
                    }
                    admission.pauseFor(task.attempt != null ? task.attempt.reportsTo : requireNonNull(task.key), pause);
                    endTask(task, value, failure, mayInterrupt);
                    return true;
                });
        if (!ended && !task.isDone()) {
            helpToPublish(task);
        }
        return ended;
    }

    /** Completes the future of a task that another has ended. Not under the lock. */
    void helpToPublish(ScheduledTask<?> task) {
        beginCallbacks();
        task.publish();
        endCallbacks();
    }

    /** Puts off idleness while this thread may run the callbacks of a task that another thread ends. Not under the lock. */
    void beginCallbacks() {
        engine.read(() -> engine.unfinished++);
    }

    void endCallbacks() {
        if (engine.read(() -> --engine.unfinished == 0)) {
            engine.startWhatMayStart();
        }
    }

    /** Ends those that the function gives a failure for, and returns how many. None starts in a slot that another frees. */
    int endAll(List<? extends ScheduledTask<?>> tasks, Function<ScheduledTask<?>, @Nullable Throwable> failureOf) {
        int count = 0;
        for (ScheduledTask<?> task : tasks) {
            Throwable failure = task.hasEnded() ? null : failureOf.apply(task);
            if (failure != null) {
                endTask(task, null, failure, true);
                count++;
            }
        }
        return count;
    }

    int cancel(List<? extends ScheduledTask<?>> tasks, boolean runningToo) {
        return endAll(tasks, task -> runningToo || task.isWaiting() ? Failures.cancellation(task) : null);
    }

    /** Ends those of the tasks that may no longer wait. */
    void evict(List<ScheduledTask<?>> tasks) {
        endAll(tasks, task -> {
            Supplier<RuntimeException> eviction =
                    task.isWaiting() ? queuePolicy.eviction(task, requireNonNull(task.key)) : null;
            return eviction == null ? null : eviction.get();
        });
    }

    /** The breaker of a key, or else of the scheduler. The task whose failure opened it ends first. */
    void onBreakerOpen(@Nullable KeyState key) {
        if (key != null) {
            admission.markChanged(key);
        }
        if ((key == null ? admission.overall : key.limits).failsFastFor() != null) {
            evictLater(key);
        }
    }

    /** For the tasks of a key, or else for all. */
    void evictLater(@Nullable KeyState key) {
        engine.afterUnlock(() -> engine.change(() -> evict(key == null ? openTasks() : keys.tasksAffectedBy(key))));
    }

    /** The tasks that have not ended, in the order added. */
    List<ScheduledTask<?>> openTasks() {
        List<ScheduledTask<?>> tasks = new ArrayList<>();
        keys.all().forEach(key -> tasks.addAll(key.ownTasks()));
        tasks.sort(Comparator.comparingLong(Task::id));
        return tasks;
    }

    public void cancelAll(List<? extends ScheduledTask<?>> tasks) {
        engine.change(() -> cancel(tasks, true));
    }

    // Totals

    /** Counts a task that ends with this failure, or with none, and returns its status. */
    private TaskStatus countEnd(@Nullable Throwable failure) {
        if (failure == null) {
            succeeded++;
            return TaskStatus.SUCCEEDED;
        }
        if (failure instanceof CancellationException) {
            cancelled++;
            return TaskStatus.CANCELLED;
        }
        failed++;
        return TaskStatus.FAILED;
    }

    Stats stats() {
        int running = admission.overall.running();
        return new Snapshot(running, waiting, added, succeeded, failed, cancelled, rejected, throttled);
    }
}
