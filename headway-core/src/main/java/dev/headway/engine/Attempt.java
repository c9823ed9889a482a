package dev.headway.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.headway.internal.AttemptControl;
import dev.headway.internal.Checks;
import dev.headway.internal.CurrentAttempt;
import dev.headway.limit.Quota;
import dev.headway.task.FailureClassifier;
import dev.headway.task.Task;
import dev.headway.task.TaskFunction;
import dev.headway.task.TaskOptions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import org.jspecify.annotations.Nullable;

/**
 * One call of a task's function, and the means to stop it. It holds the slots, and can outlive its task: after a timeout or a
 * cancellation it is <em>abandoned</em>, and keeps them until its work is over.
 */
abstract class Attempt implements AttemptControl {
    /** How the work ended. */
    record Result(@Nullable Object value, @Nullable Throwable failure) {
        /** For an attempt that was abandoned before its function was called. */
        static final Result NOT_CALLED = new Result(null, null);

        static Result failed(Throwable failure) {
            return new Result(null, failure);
        }
    }

    /** The options with which a task goes on, and the limits that its new keys get if they have none yet. */
    record Continuation(TaskOptions options, Map<String, KeyRegistry.Answer> keyLimits) {}

    private static final AtomicReferenceFieldUpdater<Attempt, @Nullable Object> TARGET =
            AtomicReferenceFieldUpdater.newUpdater(Attempt.class, Object.class, "target");
    private static final AtomicIntegerFieldUpdater<Attempt> CLAIMED =
            AtomicIntegerFieldUpdater.newUpdater(Attempt.class, "claimed");
    private static final AtomicIntegerFieldUpdater<Attempt> RETRY_BANS =
            AtomicIntegerFieldUpdater.newUpdater(Attempt.class, "retryBans");
    private static final Object INTERRUPTING = new Object();
    private static final Object INTERRUPTED = new Object();

    private final ScheduledTask<?> task;
    private final TaskFunction<?> function;
    private final int number;
    final KeyState key;

    /** The key that hears how it went: the member of its pool, or else its first. */
    final KeyState reportsTo;

    // Guarded by the lock.
    Limits.@Nullable Permit permits;
    boolean holdsSlots = true;
    boolean workIsOver;
    boolean timedOut;
    long startedAt;
    Timers.@Nullable Timer timeout;
    Timers.@Nullable Timer standIn;

    /** What keeps it from being released: its work, each thread that is stopping it, and each body that is being read. */
    int pending = 1;

    /** For each of those bodies, what gives it up. */
    List<Runnable> bodies = List.of();

    /** Where its task goes on if it succeeds, if anywhere. */
    @Nullable
    Continuation continuation;

    private List<Runnable> hooks = List.of();

    volatile boolean abandoned;
    volatile boolean superseded;
    volatile boolean hasTakenEffect;
    volatile boolean blamesPartition;
    private volatile int retryBans;
    private volatile @Nullable FailureClassifier classifier;
    volatile @Nullable Throwable judgedAs;
    private volatile boolean hasHook;

    /** What an interrupt goes to: the stage or the thread. The work and the stopping thread race for it. */
    @SuppressWarnings("UnusedVariable") // Read through TARGET.
    private volatile @Nullable Object target;

    /** Whoever sets it, the executor's thread or one that stops the attempt first, must see to its end. */
    private volatile int claimed;

    /** The thread that is inside {@link #start}, if any. Others may read a stale value, but never themselves. */
    private @Nullable Thread starter;

    private @Nullable Result resultForStarter;

    private Attempt(ScheduledTask<?> task, KeyState key) {
        this.task = task;
        this.function = requireNonNull(task.function);
        this.number = task.attempts;
        this.key = key;
        this.reportsTo = requireNonNullElse(task.route.member, key);
    }

    static Attempt of(ScheduledTask<?> task, KeyState key) {
        return task.kind == Work.Kind.BLOCKING ? new Blocking(task, key) : new Async(task, key);
    }

    /** Calls the function on this thread, and reports the end of the work now or when it comes. */
    abstract void perform();

    /** Cancels the stage or interrupts the thread, now or as soon as there is one. */
    abstract void interrupt();

    // Starting

    /** Sets the work going, on this thread if there is no executor. Returns its result if it is over already. */
    final @Nullable Result start(@Nullable Executor executor) {
        starter = Thread.currentThread();
        if (executor == null) {
            run();
        } else {
            runOn(executor);
        }
        starter = null;
        return resultForStarter;
    }

    /** It may be given to several executors. The first to get to it runs it. */
    final void runOn(Executor executor) {
        try {
            if (claimed == 0) {
                executor.execute(this::run);
            }
        } catch (Throwable refusal) {
            if (claim()) {
                report(Result.failed(refusal));
            }
        }
    }

    private void run() {
        if (claim()) {
            perform();
        }
    }

    private boolean claim() {
        return CLAIMED.compareAndSet(this, 0, 1);
    }

    final boolean isClaimed() {
        return claimed != 0;
    }

    final Result callFunction() {
        if (abandoned) {
            return Result.NOT_CALLED;
        }
        @Nullable Object[] current = CurrentAttempt.cell();
        Object enclosing = current[0];
        current[0] = this;
        try {
            return new Result(function.call(this), null);
        } catch (Throwable thrown) {
            return Result.failed(thrown);
        } finally {
            current[0] = enclosing;
        }
    }

    /** Inside {@link #start} the end is left to the dispatch loop, to keep the stack flat. */
    final void report(Result result) {
        if (starter != Thread.currentThread()) {
            task.engine.onEnd(this, result);
        } else if (resultForStarter == null) {
            resultForStarter = result;
        }
    }

    // Stopping

    /** Asks the work of an abandoned attempt to end. Its hooks run only the first time. */
    final void stop(boolean runHooks, boolean mayInterrupt) {
        if (runHooks) {
            hooks.forEach(this::runHook);
        }
        if (mayInterrupt && task.options.isInterruptible()) {
            interrupt();
        }
        if (claim()) {
            report(Result.NOT_CALLED);
        }
    }

    private void runHook(Runnable hook) {
        try {
            hook.run();
        } catch (Throwable thrown) {
            Failures.log("An onCancel hook of " + task.describe() + " threw", thrown);
        }
    }

    /** Whether its result would count, which it does not if it is late or repeated. */
    final boolean isAwaited() {
        return !workIsOver && !abandoned;
    }

    /** Whether the costs and quotas that it reports still count. */
    final boolean isReporting() {
        return !workIsOver || !bodies.isEmpty();
    }

    final boolean isLast() {
        return retryBans > 0;
    }

    final @Nullable FailureClassifier classifier() {
        return classifier;
    }

    // What the function sees

    @Override
    public final ScheduledTask<?> task() {
        return task;
    }

    @Override
    public final int attempt() {
        return number;
    }

    @Override
    public final boolean isCancelled() {
        return abandoned;
    }

    @Override
    public final void onCancel(Runnable hook) {
        requireNonNull(hook, "hook");
        hasHook = true;
        boolean isKept = task.engine.read(() -> {
            if (!abandoned) {
                hooks = Effects.with(hooks, hook);
            }
            return !abandoned;
        });
        if (!isKept) {
            runHook(hook);
        }
    }

    @Override
    public final void releaseSlot() {
        task.engine.change(() -> task.engine.attempts.releaseSlotsEarly(this));
    }

    @Override
    public final void settleCost(long cost) {
        settle(Optional.empty(), cost);
    }

    @Override
    public final void settleCost(String name, long cost) {
        settle(Optional.of(requireNonNull(name, "name")), cost);
    }

    private void settle(Optional<String> name, long cost) {
        Checks.atLeast(0, cost, "cost");
        task.engine.change(() -> task.engine.admission.settle(this, name, cost));
    }

    @Override
    public final Optional<String> chosenKey() {
        return task.options.anyKey().isEmpty() ? Optional.empty() : Optional.ofNullable(reportsTo.name);
    }

    @Override
    public final void reportQuota(Quota quota) {
        requireNonNull(quota, "quota");
        task.engine.change(() -> task.engine.admission.obey(this, quota));
    }

    @Override
    public final boolean isBlocking() {
        return task.kind == Work.Kind.BLOCKING;
    }

    @Override
    public final boolean isAdaptive() {
        return task.engine.config().adaptive() != Config.Adaptive.NOWHERE;
    }

    @Override
    public final boolean isShutDown() {
        return task.engine.read(() -> task.engine.isShutDown);
    }

    @Override
    public final void noteEffect() {
        hasTakenEffect = true;
    }

    @Override
    public final Runnable forbidRetry() {
        RETRY_BANS.incrementAndGet(this);
        AtomicBoolean isLifted = new AtomicBoolean();
        return () -> {
            if (!isLifted.getAndSet(true)) {
                RETRY_BANS.decrementAndGet(this);
            }
        };
    }

    @Override
    public final void classifyWith(@Nullable FailureClassifier given) {
        classifier = given;
    }

    @Override
    public final void judgeAs(Throwable failure) {
        judgedAs = failure;
    }

    @Override
    public final Wait beginWait(Task<?> awaited) {
        return task.engine.deadlocks.beginWait((ScheduledTask<?>) awaited, true);
    }

    @Override
    public final void blamePartition() {
        blamesPartition = true;
    }

    @Override
    public final boolean wouldRetry(Throwable failure) {
        return task.engine.failurePolicy.onFailure(this, failure).retryDelay() != null;
    }

    @Override
    public final void beforeTaskCompletes(Runnable cleanup) {
        task.cleanup = cleanup;
    }

    @Override
    public final void holdSlotsUntil(CompletionStage<?> stage, Runnable ifDropped) {
        if (task.engine.read(() -> task.engine.attempts.beginBody(this, ifDropped))) {
            stage.whenComplete(
                    (value, failure) -> task.engine.change(() -> task.engine.attempts.endBody(this, ifDropped)));
        }
    }

    @Override
    public final boolean isSuperseded() {
        return superseded;
    }

    @Override
    public final void continueUnder(String... keys) {
        TaskOptions options = task.options.withKeys(keys);
        Map<String, KeyRegistry.Answer> limits = new HashMap<>();
        options.keys().forEach(name -> limits.put(name, task.engine.keys().askLimits(name)));
        task.engine.read(() -> continuation = new Continuation(options, limits));
    }

    /** The work ends when the stage that the function returns is complete. */
    private static final class Async extends Attempt {
        Async(ScheduledTask<?> task, KeyState key) {
            super(task, key);
        }

        @Override
        void perform() {
            Result called = callFunction();
            if (called.value() instanceof CompletableFuture<?> future && hasSucceeded(future)) {
                report(new Result(future.join(), null));
            } else if (called.value() instanceof CompletionStage<?> stage) {
                follow(stage);
            } else if (called.failure() != null || isCancelled()) {
                report(called);
            } else {
                report(Result.failed(
                        new NullPointerException(task().describe() + " returned null instead of a CompletionStage")));
            }
        }

        /** Only the plain class is asked: a subclass may refuse, as a minimal stage does. */
        private static boolean hasSucceeded(CompletableFuture<?> future) {
            return future.getClass() == CompletableFuture.class
                    && future.isDone()
                    && !future.isCompletedExceptionally();
        }

        private void follow(CompletionStage<?> stage) {
            try {
                // Unlike whenComplete, handle builds no exception for the derived stage when this one fails.
                stage.handle((value, failure) -> {
                    report(new Result(value, failure));
                    return this;
                });
            } catch (Throwable thrown) {
                report(Result.failed(thrown));
            }
            if (!TARGET.compareAndSet(this, null, stage)) {
                cancel(stage);
            }
        }

        @Override
        void interrupt() {
            cancel(TARGET.getAndSet(this, INTERRUPTED));
        }

        private void cancel(@Nullable Object stage) {
            try {
                if (stage instanceof Future<?> future && wouldHearCancel(future)) {
                    future.cancel(true);
                }
            } catch (UnsupportedOperationException notCancellable) {
                // Such a stage keeps its slot until it completes by itself.
            } catch (Throwable thrown) {
                Failures.log("Cancelling the stage of " + task().describe() + " threw", thrown);
            }
        }

        /**
         * A plain future completes on cancel while its work goes on, outside the limit, unless somebody hears of it: a
         * dependent other than ours, or a hook.
         */
        private boolean wouldHearCancel(Future<?> future) {
            return future.getClass() != CompletableFuture.class
                    || ((CompletableFuture<?>) future).getNumberOfDependents() > 1
                    || super.hasHook;
        }
    }

    /**
     * The work ends when the function returns. An interrupt must not reach what the thread runs later. So the thread and the
     * interrupter race for the target, and a thread that loses waits until the interrupt has arrived, and clears it.
     */
    private static final class Blocking extends Attempt {
        // While its function runs: the thread, and the attempt on that thread which called it, if any.
        private @Nullable Thread runner;
        private @Nullable Blocking enclosing;

        Blocking(ScheduledTask<?> task, KeyState key) {
            super(task, key);
        }

        @Override
        void perform() {
            Thread thread = Thread.currentThread();
            if (!TARGET.compareAndSet(this, null, thread)) {
                report(Result.NOT_CALLED);
                return;
            }
            runner = thread;
            enclosing = CurrentAttempt.get() instanceof Blocking outer && outer.runner == thread ? outer : null;
            Result result = Trampoline.callBlocking(this::callFunction);
            if (!TARGET.compareAndSet(this, thread, null)) {
                absorbInterrupt();
            }
            runner = null;
            enclosing = null;
            if (result.value() instanceof CompletionStage && !isCancelled()) {
                // A mistake in the program, so it is not retried.
                task().completeExceptionally(new IllegalStateException(task().describe()
                        + " is a blocking task but returned a CompletionStage, whose work escapes the limit:"
                        + " use add for asynchronous work"));
            }
            report(result);
        }

        @SuppressWarnings("ThreadPriorityCheck") // The interrupter is between two adjacent statements.
        private void absorbInterrupt() {
            while (TARGET.get(this) == INTERRUPTING) {
                Thread.yield();
            }
            Thread.interrupted();
            for (Blocking outer = enclosing; outer != null; outer = outer.enclosing) {
                if (!(TARGET.get(outer) instanceof Thread)) {
                    Thread.currentThread().interrupt(); // The one flag stood for its interrupt too.
                }
            }
        }

        @Override
        @SuppressWarnings("Interruption") // The handshake confines the interrupt to this attempt.
        void interrupt() {
            Object before = TARGET.getAndSet(this, INTERRUPTING);
            if (before == INTERRUPTING) {
                return; // Only the first interrupter may say that the interrupt has arrived.
            }
            try {
                if (before instanceof Thread thread) {
                    thread.interrupt();
                }
            } catch (Throwable thrown) {
                Failures.log("Interrupting " + task().describe() + " threw", thrown);
            } finally {
                TARGET.set(this, INTERRUPTED);
            }
        }
    }
}
