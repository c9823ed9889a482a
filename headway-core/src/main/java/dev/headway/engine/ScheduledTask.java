package dev.headway.engine;

import static java.util.Objects.requireNonNull;

import dev.headway.internal.AttemptControl;
import dev.headway.internal.Causes;
import dev.headway.internal.SlotHolder;
import dev.headway.task.Task;
import dev.headway.task.TaskFunction;
import dev.headway.task.TaskOptions;
import dev.headway.task.TaskStatus;
import dev.headway.task.WaitReason;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A task: the caller's future, its state, and its links in a queue. Its status changes only under the lock:
 *
 * <pre>
 * WAITING     -> RUNNING | REJECTED (on arrival)
 * RUNNING     -> BACKING_OFF
 * BACKING_OFF -> WAITING
 * any of them -> SUCCEEDED | FAILED | CANCELLED
 * </pre>
 */
public class ScheduledTask<T extends @Nullable Object> extends Task<T> implements SlotHolder {
    final Engine engine;
    final Work.Kind kind;
    final Demand demand;

    /** With the scheduler's defaults in them. Their priority may be out of date. */
    TaskOptions options;

    /** Null once it has ended. */
    @Nullable
    TaskFunction<?> function;

    // All below are guarded by the lock.
    long id;
    int priority;
    TaskStatus status = TaskStatus.WAITING;
    int attempts;

    /** Runs before the future completes. Not guarded by the lock. */
    volatile @Nullable Runnable cleanup;

    /** How many of its retries were a throttled attempt's own. */
    int throttledRetries;

    /** The attempt that may still decide the outcome; null unless it is running. */
    @Nullable
    Attempt attempt;

    /** Its value or its failure once it has ended, and before that what its last attempt failed with. */
    @Nullable
    Object outcome;

    /** Null unless it has been accepted and its future is not complete. */
    @Nullable
    KeyState key;

    Route route = Route.NONE;
    TaskQueue.Position position = TaskQueue.Position.IN_ORDER;

    // Its place in the queue, or among its key's tasks that run or back off.
    TaskQueue.@Nullable TaskList list;

    @Nullable
    ScheduledTask<?> previous;

    @Nullable
    ScheduledTask<?> next;

    Timers.@Nullable Timer totalTimer;

    /** Ends the present wait: for the first start, or in back-off. */
    Timers.@Nullable Timer waitTimer;

    EventDispatcher.@Nullable Mailbox mailbox;

    /** The options must have the scheduler's defaults in them. */
    protected ScheduledTask(Engine engine, Work work, TaskOptions options, int priority) {
        this.engine = engine;
        this.kind = work.kind();
        this.function = work.function();
        this.demand = Demand.of(kind, options);
        this.options = options;
        this.priority = priority;
    }

    // What the caller sees

    @Override
    public final long id() {
        return id;
    }

    @Override
    public final TaskOptions options() {
        return engine.read(() -> priority == options.priority() ? options : options.withPriority(priority));
    }

    @Override
    public final TaskStatus status() {
        return engine.read(() -> status);
    }

    @Override
    public final int attempts() {
        return engine.read(() -> attempts);
    }

    @Override
    public final Optional<String> chosenKey() {
        return engine.read(() -> Optional.ofNullable(route.chosenKey));
    }

    @Override
    public final Optional<Throwable> failure() {
        return engine.read(() -> Optional.ofNullable(cause()));
    }

    @Override
    public final Optional<WaitReason> waitReason() {
        return engine.read(() -> Optional.ofNullable(engine.waitReasons.of(this)));
    }

    @Override
    public final boolean setPriority(int newPriority) {
        return engine.update(() -> engine.admission.setPriority(this, newPriority));
    }

    @Override
    public final boolean cancel(boolean mayInterruptIfRunning) {
        return (!isDone() && engine.tasks.withdraw(this, null, Failures.cancellation(this), mayInterruptIfRunning))
                || isCancelled();
    }

    @Override
    public final boolean complete(@Nullable T value) {
        return engine.tasks.withdraw(this, value, null, true);
    }

    @Override
    public final boolean completeExceptionally(Throwable failure) {
        return engine.tasks.withdraw(this, null, Causes.unwrapCompletion(requireNonNull(failure, "failure")), true);
    }

    /** The inherited version would set the result behind the engine's back. The form without an executor calls this. */
    @Override
    public final CompletableFuture<T> completeAsync(Supplier<? extends T> supplier, Executor executor) {
        requireNonNull(supplier, "supplier");
        executor.execute(() -> {
            try {
                if (!isDone()) {
                    complete(supplier.get());
                }
            } catch (Throwable thrown) {
                completeExceptionally(thrown);
            }
        });
        return this;
    }

    @Override
    public final void obtrudeValue(@Nullable T value) {
        throw new UnsupportedOperationException("a task's outcome cannot be replaced");
    }

    @Override
    public final void obtrudeException(Throwable failure) {
        throw new UnsupportedOperationException("a task's outcome cannot be replaced");
    }

    @Override
    public final T join() {
        try (AttemptControl.Wait wait = beginWait()) {
            return super.join();
        }
    }

    @Override
    public final T get() throws InterruptedException, ExecutionException {
        try (AttemptControl.Wait wait = beginWait()) {
            return super.get();
        }
    }

    @Override
    public final T get(long timeout, TimeUnit unit) throws InterruptedException, ExecutionException, TimeoutException {
        try (AttemptControl.Wait wait = beginWait()) {
            return super.get(timeout, unit);
        }
    }

    /**
     * A thread that wakes in {@code join} or {@code get} helps to run the future's callbacks. One of a fork-join pool also runs
     * other work while it waits, which may wait for idleness, so it must not put that off.
     */
    private AttemptControl.Wait beginWait() {
        AttemptControl.Wait wait = engine.deadlocks.beginWait(this);
        if (isDone() || ForkJoinTask.inForkJoinPool()) {
            return wait;
        }
        engine.tasks.beginCallbacks();
        return () -> {
            wait.close();
            engine.tasks.endCallbacks();
        };
    }

    /** The result is left out: it may be huge or secret. A failure's text is user code, and is made outside the lock. */
    @Override
    public final String toString() {
        record State(String facts, @Nullable Throwable failure) {}
        State state = engine.read(() -> new State(facts(), status == TaskStatus.CANCELLED ? null : cause()));
        return describe() + ": " + state.facts() + (state.failure() == null ? "" : ", with " + state.failure());
    }

    private String facts() {
        WaitReason reason = engine.waitReasons.of(this);
        StringJoiner facts = new StringJoiner(", ");
        facts.add(status == TaskStatus.WAITING ? status + " (" + reason + ")" : status.toString());
        facts.add("priority " + priority);
        options.keys().forEach(name -> facts.add("key \"" + name + "\""));
        if (!options.anyKey().isEmpty()) {
            facts.add("any of " + options.anyKey().size() + " keys");
        }
        if (options.weight() != 1) {
            facts.add("weight " + options.weight());
        }
        if (options.cost() != 1) {
            facts.add("cost " + options.cost());
        }
        options.namedCosts().forEach((name, cost) -> facts.add(name + " " + cost));
        if (attempts > 0) {
            long most = options.retry().retries() + 1L + throttledRetries + route.probes;
            facts.add((reason == null ? "" : "after ") + "attempt " + attempts + " of " + most);
        }
        return facts.toString();
    }

    // What the engine sees

    /** Makes every attempt run in a captured context. Call only before the task is added. */
    public final void runIn(CapturedContext context) {
        function = context.around(requireNonNull(function));
    }

    @Override
    public final int attemptsInSlots() {
        return engine.read(() -> mailbox == null ? 0 : mailbox.attemptsInSlots);
    }

    final Attempt begin() {
        attempts += route.isContinued || attempts == Integer.MAX_VALUE ? 0 : 1;
        status = TaskStatus.RUNNING;
        route.onStart();
        Attempt begun = Attempt.of(this, requireNonNull(key));
        attempt = begun;
        return begun;
    }

    final void continueUnder(TaskOptions nextOptions) {
        options = nextOptions;
        route = route.continued();
        attempt = null;
    }

    final void end(TaskStatus finalStatus, @Nullable Object finalOutcome) {
        status = finalStatus;
        outcome = finalOutcome;
        function = null;
        attempt = null;
        totalTimer = null;
    }

    final boolean hasEnded() {
        return function == null;
    }

    /** Whether it is queued. Without the lock, the answer may be out of date. */
    public final boolean isQueued() {
        return status == TaskStatus.WAITING;
    }

    /** Whether it has ended because a lowered limit or a reported quota is below its cost. */
    public final boolean isTooCostly() {
        return cause() instanceof Failures.TooCostly refusal && refusal.task == this;
    }

    final boolean isWaiting() {
        return isQueued() || status == TaskStatus.BACKING_OFF;
    }

    /** The failure of a task that has ended; else null. */
    public final @Nullable Throwable cause() {
        return hasEnded() && status != TaskStatus.SUCCEEDED ? (Throwable) outcome : null;
    }

    final String describe() {
        return describe(id, options.name().orElse(null), engine.name());
    }

    static String describe(long id, @Nullable String name, String schedulerName) {
        return "task " + id + (name == null ? "" : " \"" + name + "\"") + " of scheduler \"" + schedulerName + "\"";
    }

    /** Tells the listeners of a task that has ended, and completes its future, which runs its callbacks. */
    @SuppressWarnings({"unchecked", "NullAway"}) // The value came from a function that returns T.
    final void publish() {
        if (mailbox != null) {
            engine.events.deliver(mailbox);
        }
        Runnable due = cleanup;
        if (due != null) {
            due.run();
        }
        Throwable cause = cause();
        if (cause == null) {
            super.complete((T) outcome);
        } else {
            super.completeExceptionally(cause);
        }
        afterCallbacks();
    }

    // What subclasses change

    /** The thread that waits for this task in order to run it, if any. */
    @Nullable
    Executor callerThread() {
        return null;
    }

    /** Whether a bulk run has added it long before its turn, so that its time in the queue is not its caller's wait. */
    protected boolean isReadAhead() {
        return false;
    }

    /** Runs once the future is complete. It must not throw. */
    protected void afterCallbacks() {}
}
