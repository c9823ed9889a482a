package dev.headway;

import static java.util.Objects.requireNonNull;

import dev.headway.engine.CallerThread;
import dev.headway.engine.Config;
import dev.headway.engine.Controls;
import dev.headway.engine.Engine;
import dev.headway.engine.LimitedExecutor;
import dev.headway.engine.Work;
import dev.headway.engine.bulk.BulkPlan;
import dev.headway.engine.bulk.input.IterableInputs;
import dev.headway.engine.bulk.input.PublishedInputs;
import dev.headway.engine.bulk.input.StreamInputs;
import dev.headway.internal.Checks;
import dev.headway.limit.Breaker;
import dev.headway.limit.KeyLimits;
import dev.headway.limit.LearnedLimit;
import dev.headway.limit.RateLimit;
import dev.headway.limit.SharedLimit;
import dev.headway.observe.SchedulerListener;
import dev.headway.observe.Stats;
import dev.headway.task.Action;
import dev.headway.task.ContextPropagator;
import dev.headway.task.InputFunction;
import dev.headway.task.QueueFullException;
import dev.headway.task.Retry;
import dev.headway.task.Task;
import dev.headway.task.TaskContext;
import dev.headway.task.TaskFunction;
import dev.headway.task.TaskOptions;
import dev.headway.task.ThrottledException;
import dev.headway.task.WaitReason;
import dev.headway.time.TimeSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Flow;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs at most so many asynchronous or blocking tasks at once, and gives each caller a future.
 *
 * <pre>{@code
 * try (Scheduler scheduler = new Scheduler(4)) {
 *     Task<HttpResponse<String>> page = scheduler.add(() -> client.sendAsync(request, ofString()));
 *     Task<String> file = scheduler.submit(() -> Files.readString(path));
 * } // waits for both
 * }</pre>
 *
 * <p>No attempt starts unless every limit allows it, every task gets exactly one outcome, and no slot is lost. Higher
 * priorities start first, and equal ones of one key in the order added. A waiting task holds no thread, and none of the
 * scheduler's threads keeps the JVM alive: wait for your tasks before {@code main} returns.
 *
 * <p>Any thread may call any method, also from a task, a callback or a listener. A null argument throws
 * {@link NullPointerException} and a senseless one {@link IllegalArgumentException}.
 */
public final class Scheduler implements AutoCloseable {
    private final Engine engine;
    private final Controls controls;

    /** Creates a scheduler that runs at most 3 tasks at once. */
    public Scheduler() {
        this(builder());
    }

    /**
     * Creates a scheduler with one limit.
     *
     * @param maxConcurrency how many tasks may run at once; at least 1
     */
    public Scheduler(int maxConcurrency) {
        this(builder().maxConcurrency(maxConcurrency));
    }

    private Scheduler(Builder builder) {
        engine = new Engine(builder.config());
        controls = engine.controls();
    }

    /** {@return a builder, for all other settings} */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Adds an asynchronous task. It holds its slot until the stage that it returns is complete.
     *
     * <p>The function is not called until the task may start. With a free slot that is before this method returns.
     * Otherwise the thread that frees a slot calls it, so it must not block. If it throws or returns null, only this
     * task fails. A task that finds the queue full, or the scheduler shut down, is returned already failed with a
     * {@link RejectedExecutionException}.
     *
     * @param <T> the result's type
     * @param task starts the work, without blocking, and returns its stage
     * @return the task's future
     */
    public <T extends @Nullable Object> Task<T> add(Callable<? extends CompletionStage<? extends T>> task) {
        return engine.tasks().add(Work.async(task), TaskOptions.options());
    }

    /**
     * As {@link #add(Callable)}, with a priority.
     *
     * @param <T> the result's type
     * @param task starts the work, without blocking, and returns its stage
     * @param priority higher starts first
     * @return the task's future
     */
    public <T extends @Nullable Object> Task<T> add(
            Callable<? extends CompletionStage<? extends T>> task, int priority) {
        return engine.tasks().add(Work.async(task), priority);
    }

    /**
     * As {@link #add(Callable)}, with options. Throws {@link IllegalArgumentException} if the task's weight or cost
     * could never fit the limits.
     *
     * @param <T> the result's type
     * @param task starts the work, without blocking, and returns its stage
     * @param options how to schedule it
     * @return the task's future
     */
    public <T extends @Nullable Object> Task<T> add(
            Callable<? extends CompletionStage<? extends T>> task, TaskOptions options) {
        return engine.tasks().add(Work.async(task), options);
    }

    /**
     * As {@link #add(Callable)}, for a function that takes its attempt's context.
     *
     * @param <T> the result's type
     * @param task starts the work, without blocking, and returns its stage
     * @return the task's future
     */
    public <T extends @Nullable Object> Task<T> addWithContext(
            TaskFunction<? extends CompletionStage<? extends T>> task) {
        return engine.tasks().add(new Work(Work.Kind.ASYNC, task), TaskOptions.options());
    }

    /**
     * As {@link #addWithContext(TaskFunction)}, with options.
     *
     * @param <T> the result's type
     * @param task starts the work, without blocking, and returns its stage
     * @param options how to schedule it
     * @return the task's future
     */
    public <T extends @Nullable Object> Task<T> addWithContext(
            TaskFunction<? extends CompletionStage<? extends T>> task, TaskOptions options) {
        return engine.tasks().add(new Work(Work.Kind.ASYNC, task), options);
    }

    /**
     * Adds a blocking task, which runs on the {@linkplain Builder#blockingExecutor blocking executor} and holds its slot
     * until it returns. It fails if it returns a {@link CompletionStage}, since that work would escape the limit: use
     * {@link #add(Callable)} for that.
     *
     * @param <T> the result's type
     * @param task does the work and returns its result
     * @return the task's future
     */
    public <T extends @Nullable Object> Task<T> submit(Callable<? extends T> task) {
        return engine.tasks().add(Work.blocking(task), TaskOptions.options());
    }

    /**
     * As {@link #submit(Callable)}, with options.
     *
     * @param <T> the result's type
     * @param task does the work and returns its result
     * @param options how to schedule it
     * @return the task's future
     */
    public <T extends @Nullable Object> Task<T> submit(Callable<? extends T> task, TaskOptions options) {
        return engine.tasks().add(Work.blocking(task), options);
    }

    /**
     * As {@link #submit(Callable)}, for a function that takes its attempt's context.
     *
     * @param <T> the result's type
     * @param task does the work and returns its result
     * @return the task's future
     */
    public <T extends @Nullable Object> Task<T> submitWithContext(TaskFunction<? extends T> task) {
        return engine.tasks().add(new Work(Work.Kind.BLOCKING, task), TaskOptions.options());
    }

    /**
     * As {@link #submitWithContext(TaskFunction)}, with options.
     *
     * @param <T> the result's type
     * @param task does the work and returns its result
     * @param options how to schedule it
     * @return the task's future
     */
    public <T extends @Nullable Object> Task<T> submitWithContext(TaskFunction<? extends T> task, TaskOptions options) {
        return engine.tasks().add(new Work(Work.Kind.BLOCKING, task), options);
    }

    /**
     * As {@link #submit(Callable)}, for work without a result.
     *
     * @param task does the work
     * @return the task's future
     */
    public Task<@Nullable Void> run(Action task) {
        return engine.tasks().add(Work.action(task), TaskOptions.options());
    }

    /**
     * As {@link #run(Action)}, with options.
     *
     * @param task does the work
     * @param options how to schedule it
     * @return the task's future
     */
    public Task<@Nullable Void> run(Action task, TaskOptions options) {
        return engine.tasks().add(Work.action(task), options);
    }

    /**
     * Adds work that is already under way. It takes its turn and a slot, but uses no rate and says nothing to a breaker or a
     * learned limit. The scheduler can neither delay nor retry it, and cancelling the task before its turn leaves the stage alone. To limit work, use {@link #add(Callable)}.
     *
     * @param <T> the result's type
     * @param stage the work
     * @return the task's future
     */
    public <T extends @Nullable Object> Task<T> addStarted(CompletionStage<? extends T> stage) {
        return engine.tasks().add(Work.started(stage), TaskOptions.options());
    }

    /**
     * Adds a result that is already known. Its future completes when its turn comes.
     *
     * @param <T> the result's type
     * @param value the result
     * @return the task's future
     */
    public <T extends @Nullable Object> Task<T> addValue(T value) {
        return addStarted(CompletableFuture.completedFuture(value));
    }

    /**
     * Waits for a turn, and then runs a blocking task on this thread, retries included. A timeout interrupts the
     * function, and is thrown once that has returned.
     *
     * @param <T> the result's type
     * @param task does the work and returns its result
     * @return the result
     * @throws InterruptedException if this thread is interrupted, which cancels the task
     * @throws Exception the task's failure itself
     */
    public <T extends @Nullable Object> T call(Callable<? extends T> task) throws Exception {
        return call(task, TaskOptions.options());
    }

    /**
     * As {@link #call(Callable)}, with options.
     *
     * @param <T> the result's type
     * @param task does the work and returns its result
     * @param options how to schedule it
     * @return the result
     * @throws Exception the task's failure itself
     */
    public <T extends @Nullable Object> T call(Callable<? extends T> task, TaskOptions options) throws Exception {
        return CallerThread.call(engine, task, options);
    }

    /**
     * Starts a group of tasks whose results are wanted together.
     *
     * @param <R> the results' type
     * @return an empty batch
     */
    public <R extends @Nullable Object> Batch<R> newBatch() {
        return new Batch<>(engine);
    }

    /**
     * Makes a {@link Loader}, which collects single inputs into asynchronous calls that carry many.
     *
     * @param <I> the inputs' type
     * @param <R> the results' type
     * @param maxSize the most inputs in one call; at least 1
     * @param task starts one call, without blocking, and returns the stage of its results
     * @return the loader
     */
    public <I, R extends @Nullable Object> Loader<I, R> newLoader(
            int maxSize, InputFunction<List<I>, ? extends CompletionStage<Map<I, R>>> task) {
        return newLoader(maxSize, task, TaskOptions.options());
    }

    /**
     * As {@link #newLoader(int, InputFunction)}, with options.
     *
     * @param <I> the inputs' type
     * @param <R> the results' type
     * @param maxSize the most inputs in one call; at least 1
     * @param task starts one call, without blocking, and returns the stage of its results
     * @param options how to schedule each call
     * @return the loader
     */
    public <I, R extends @Nullable Object> Loader<I, R> newLoader(
            int maxSize, InputFunction<List<I>, ? extends CompletionStage<Map<I, R>>> task, TaskOptions options) {
        return new Loader<>(engine, maxSize, Work.Kind.ASYNC, task, options);
    }

    /**
     * As {@link #newLoader(int, InputFunction)}, for a call that blocks.
     *
     * @param <I> the inputs' type
     * @param <R> the results' type
     * @param maxSize the most inputs in one call; at least 1
     * @param task makes one call and returns its results
     * @return the loader
     */
    public <I, R extends @Nullable Object> Loader<I, R> newBlockingLoader(
            int maxSize, InputFunction<List<I>, ? extends Map<I, R>> task) {
        return newBlockingLoader(maxSize, task, TaskOptions.options());
    }

    /**
     * As {@link #newBlockingLoader(int, InputFunction)}, with options.
     *
     * @param <I> the inputs' type
     * @param <R> the results' type
     * @param maxSize the most inputs in one call; at least 1
     * @param task makes one call and returns its results
     * @param options how to schedule each call
     * @return the loader
     */
    public <I, R extends @Nullable Object> Loader<I, R> newBlockingLoader(
            int maxSize, InputFunction<List<I>, ? extends Map<I, R>> task, TaskOptions options) {
        return new Loader<>(engine, maxSize, Work.Kind.BLOCKING, task, options);
    }

    /**
     * Prepares one task for each input. The inputs are read lazily, so there may be any number of them.
     *
     * @param <I> the inputs' type
     * @param inputs the inputs
     * @return the means to say what is done with each
     */
    public <I extends @Nullable Object> Bulk<I> over(Iterable<? extends I> inputs) {
        requireNonNull(inputs, "inputs");
        return new Bulk<>(BulkPlan.<I>of(engine, wake -> new IterableInputs<>(inputs)));
    }

    /**
     * As {@link #over(Iterable)}, for a stream, which can serve one run only.
     *
     * @param <I> the inputs' type
     * @param inputs the inputs; closed when a map ends, or when the stream of outcomes is closed
     * @return the means to say what is done with each
     */
    public <I extends @Nullable Object> Bulk<I> over(Stream<? extends I> inputs) {
        requireNonNull(inputs, "inputs");
        return new Bulk<>(BulkPlan.<I>of(engine, wake -> new StreamInputs<>(inputs)));
    }

    /**
     * As {@link #over(Iterable)}, for a publisher. Each run subscribes to it at once, requests only as many inputs as there
     * is room for, and cancels its subscription if it ends early.
     *
     * <p>The publisher's error is the input's failure, and a stream throws a checked one inside a {@code CompletionException}. If the
     * scheduler is shut down while a run waits for the publisher, the input fails with {@code RejectedExecutionException}.
     *
     * @param <I> the inputs' type
     * @param inputs the inputs
     * @return the means to say what is done with each
     */
    public <I> Bulk<I> overPublisher(Flow.Publisher<? extends I> inputs) {
        requireNonNull(inputs, "inputs");
        return new Bulk<>(BulkPlan.<I>of(engine, wake -> new PublishedInputs<>(inputs, engine, wake)));
    }

    /**
     * Offers this scheduler to code that takes an executor. Each runnable becomes a blocking task that takes nothing
     * from the {@linkplain #defaults defaults}. A refusal throws {@link RejectedExecutionException}, a failure is logged,
     * and a runnable that is cancelled while it waits never runs.
     *
     * @return the executor
     */
    public Executor asExecutor() {
        return asExecutor(TaskOptions.options());
    }

    /**
     * As {@link #asExecutor()}, with options.
     *
     * @param options how to schedule each runnable
     * @return the executor
     */
    public Executor asExecutor(TaskOptions options) {
        return new LimitedExecutor(engine, options);
    }

    /**
     * Waits for all tasks, or for the first that fails, is cancelled or is refused. The first such failure that came
     * while nobody waited is kept, and reported once. For results, use a {@link Batch}.
     *
     * @return a future that completes when the scheduler is {@linkplain #whenIdle idle}, or fails with that failure
     */
    public CompletableFuture<@Nullable Void> waitAll() {
        return controls.whenIdleOrFailed();
    }

    /**
     * Waits until nothing waits, backs off or holds a slot, and every task's future is complete. A task that is added by
     * a task, or by a callback on a task's future, postpones that.
     *
     * @return a future that completes then, and never fails
     */
    public CompletableFuture<@Nullable Void> whenIdle() {
        return controls.whenIdle();
    }

    /**
     * Waits for the running attempts to end, after {@link #pause}.
     *
     * @return a future that completes once no attempt holds a slot, and never fails
     */
    public CompletableFuture<@Nullable Void> whenNoneRunning() {
        return controls.whenNoneRunning();
    }

    /**
     * Waits for the queue to shrink, so that a producer can keep pace with it.
     *
     * @param tasks at least 1
     * @return a future that completes once fewer than so many tasks wait or back off
     */
    public CompletableFuture<@Nullable Void> whenWaitingBelow(int tasks) {
        return controls.whenWaitingBelow(atLeast(1, tasks, "whenWaitingBelow"));
    }

    /** Starts no more attempts until {@link #resume}. Running ones and all timeouts go on. Does nothing after shutdown. */
    public void pause() {
        controls.setPaused(true);
    }

    /** Ends a pause, and starts what may start. */
    public void resume() {
        controls.setPaused(false);
    }

    /** {@return whether the scheduler is paused} */
    public boolean isPaused() {
        return controls.isPaused();
    }

    /**
     * Cancels every task that waits or backs off. Running tasks go on.
     *
     * @return how many were cancelled
     */
    public int cancelWaiting() {
        return controls.cancelWaiting();
    }

    /**
     * Gives the means to steer and watch one key.
     *
     * @param name the text that tasks give as their key
     * @return a view of it
     */
    public Key key(String name) {
        return new Key(engine.keys(), requireNonNull(name, "name"));
    }

    /**
     * {@return the keys that are remembered now, by name} A key is remembered while it has tasks, a pause or limits that
     * were set, or while a rate limit, a breaker, a quota or an adaptive limit has anything on record for it.
     */
    public List<Key> keys() {
        return engine.keys().names().stream().map(this::key).toList();
    }

    /** {@return the tasks that have not ended, in the order added} */
    public List<Task<?>> tasks() {
        return controls.tasks();
    }

    /** {@return how many tasks may run at once} */
    public int maxConcurrency() {
        return controls.maxConcurrency();
    }

    /**
     * Changes the limit. Raising it starts tasks at once. Lowering it stops nothing, and holds back new starts; a
     * waiting task that is now heavier than the limit will run alone.
     *
     * @param slots at least 1
     */
    public void setMaxConcurrency(int slots) {
        controls.setMaxConcurrency(atLeast(1, slots, "maxConcurrency"));
    }

    /** {@return the overall rate limits in force} */
    public List<RateLimit> rateLimits() {
        return controls.rateLimits();
    }

    /**
     * Replaces the overall rate limits; those per key stay. What is on record, which is the longest window of the old
     * limits, counts against the new ones. A waiting task whose cost no longer fits fails with a
     * {@link RejectedExecutionException}.
     *
     * @param limits the new limits, or none
     */
    public void setRateLimits(RateLimit... limits) {
        controls.setRateLimits(Arrays.stream(requireNonNull(limits, "limits"))
                .map(limit -> requireNonNull(limit, "limits holds null"))
                .toList());
    }

    /** {@return what has been learned so far; empty unless the scheduler is {@linkplain Builder#adaptive adaptive}} */
    public Optional<LearnedLimit> learnedLimit() {
        return controls.learnedLimit();
    }

    /** {@return whether the scheduler learns a limit, as a whole or for each key} */
    public boolean isAdaptive() {
        return engine.config().adaptive() != Config.Adaptive.NOWHERE;
    }

    /** {@return the scheduler's name} */
    public String name() {
        return engine.name();
    }

    /** {@return the clock for timeouts, back-off and rates} */
    public TimeSource timeSource() {
        return engine.timeSource();
    }

    /** {@return what carries a caller's thread-local state to its task, if anything} */
    public Optional<ContextPropagator> contextPropagator() {
        return Optional.ofNullable(engine.config().contextPropagator());
    }

    /** {@return the limit that it shares with other processes, if any} */
    public Optional<SharedLimit> sharedLimit() {
        return Optional.ofNullable(engine.config().sharedLimit());
    }

    /** {@return the options that fill in what a task leaves unset} */
    public TaskOptions defaults() {
        return engine.config().defaults();
    }

    /** {@return the counts as they stand now} */
    public Stats stats() {
        return controls.stats();
    }

    /**
     * Counts the tasks that wait or back off by their {@link Task#waitReason}. It takes time in proportion to the keys that
     * are remembered, however many tasks wait.
     *
     * @return a snapshot, without the reasons for which no task waits
     */
    public Map<WaitReason, Integer> waitingByReason() {
        return controls.waitingByReason();
    }

    /**
     * Counts the breakers, of the scheduler and of its keys, that have opened and that no probe has closed yet. It takes
     * time in proportion to the keys that are remembered.
     *
     * @return how many there are
     */
    public int openBreakers() {
        return controls.openBreakers();
    }

    /**
     * Adds a listener, which hears events from now on.
     *
     * @param listener the listener
     */
    public void addListener(SchedulerListener listener) {
        requireNonNull(listener, "listener");
        controls.listeners().add(listener);
    }

    /**
     * Removes a listener, if it is there.
     *
     * @param listener the listener
     */
    public void removeListener(SchedulerListener listener) {
        requireNonNull(listener, "listener");
        controls.listeners().remove(listener);
    }

    /**
     * Refuses new tasks, ends the scheduler's pause, and lets the accepted tasks finish, retries included. The tasks that
     * wait for a {@linkplain Key#pause paused key} are cancelled.
     *
     * @return a future that completes when the scheduler is idle
     */
    public CompletableFuture<@Nullable Void> shutdown() {
        controls.shutdown();
        return whenIdle();
    }

    /**
     * Refuses new tasks, and gives the accepted ones a time to finish. It resumes nothing: tasks that wait for the
     * scheduler's pause or a key's are cancelled at once. What is left after the time is cancelled as by
     * {@link #shutdownNow}. Work that {@linkplain Task#cancel cannot be stopped} puts off idleness until it ends.
     *
     * @param grace how long tasks may go on; not negative
     * @return a future that completes when the scheduler is idle
     */
    public CompletableFuture<@Nullable Void> shutdown(Duration grace) {
        Checks.notNegative(grace, "grace");
        if (grace.isZero()) {
            return shutdownNow();
        }
        controls.shutdown(grace);
        return whenIdle();
    }

    /**
     * Refuses new tasks, and cancels all others as {@code cancel(true)} does.
     *
     * @return a future that completes when their work has ended
     */
    public CompletableFuture<@Nullable Void> shutdownNow() {
        controls.shutdownNow();
        return whenIdle();
    }

    /**
     * Ends the scheduler's pause, waits until it is idle, and only then shuts it down, so tasks may add tasks to the end.
     * The tasks that wait for a {@linkplain Key#pause paused key} are cancelled. If this thread is interrupted, it goes on as {@link #shutdownNow}, which does not wait, and keeps its interrupt
     * status. Do not call it from a task or a callback, which would wait for itself.
     */
    @Override
    public void close() {
        try {
            controls.beginClosing();
            while (!controls.shutDownIfIdle()) {
                resume();
                whenIdle().get();
            }
            resume();
        } catch (InterruptedException e) {
            shutdownNow();
            Thread.currentThread().interrupt();
        } catch (ExecutionException e) {
            throw new AssertionError("whenIdle never fails", e);
        }
    }

    /** {@return the name, the limit, whether it is paused or shut down, and the counts; for people, not for parsing} */
    @Override
    public String toString() {
        return controls.describe();
    }

    static int atLeast(int least, int value, String setting) {
        if (value < least) {
            throw new IllegalArgumentException(setting + " must be at least " + least + ", but was " + value);
        }
        return value;
    }

    /** A scheduler's settings. It can build any number of independent schedulers, and is not thread-safe. */
    public static final class Builder {
        private static final AtomicInteger UNNAMED = new AtomicInteger();

        private final List<RateLimit> rateLimits = new ArrayList<>();
        private final List<SchedulerListener> listeners = new ArrayList<>();
        private @Nullable String name;
        private OptionalInt maxConcurrency = OptionalInt.empty();
        private final Map<@Nullable String, LearnedLimit> firstLimits = new HashMap<>();
        private Config.Adaptive adaptive = Config.Adaptive.NOWHERE;
        private KeyLimits perKey = KeyLimits.none();
        private @Nullable Function<? super String, @Nullable KeyLimits> keyLimits;
        private @Nullable Breaker breaker;
        private @Nullable Breaker breakerPerKey;
        private int maxWaiting = 10_000_000;
        private int maxWaitingPerKey = Integer.MAX_VALUE;
        private Duration giveUpAfter = Duration.ofMinutes(15);
        private TaskOptions defaults = TaskOptions.options();
        private @Nullable Executor blockingExecutor;
        private @Nullable Executor startExecutor;
        private @Nullable TimeSource timeSource;
        private @Nullable ContextPropagator contextPropagator;
        private @Nullable SharedLimit sharedLimit;

        private Builder() {}

        /**
         * Names the scheduler in messages, thread names and metrics. The default is {@code scheduler-1} and so on.
         *
         * @param name any text
         * @return this builder
         */
        public Builder name(String name) {
            this.name = requireNonNull(name, "name");
            return this;
        }

        /**
         * Sets how many tasks may run at once. The default is 3 for a scheduler with no other limit. With a rate, a
         * limit per key, a shared limit or an adaptive one, it is 1,000, or {@link #maxConcurrencyPerKey} if that is more.
         *
         * @param slots at least 1
         * @return this builder
         */
        public Builder maxConcurrency(int slots) {
            maxConcurrency = OptionalInt.of(atLeast(1, slots, "maxConcurrency"));
            return this;
        }

        /**
         * Sets how many tasks of any one key may run at once. By default only the overall limit applies.
         *
         * @param slots at least 1
         * @return this builder
         */
        public Builder maxConcurrencyPerKey(int slots) {
            perKey = perKey.withMaxConcurrency(atLeast(1, slots, "maxConcurrencyPerKey"));
            return this;
        }

        /**
         * Sets how many tasks may wait before new ones are refused with a {@link QueueFullException}. A retry is never refused. The default is 10,000,000.
         *
         * @param tasks 0 to refuse all that cannot start at once
         * @return this builder
         */
        public Builder maxWaiting(int tasks) {
            maxWaiting = atLeast(0, tasks, "maxWaiting");
            return this;
        }

        /**
         * Sets how many tasks of any one key may wait before its new ones are refused, so that one key cannot fill the
         * scheduler's queue. A key's {@link KeyLimits#withMaxWaiting} comes first. By default there is no such bound.
         *
         * @param tasks 0 to refuse all that cannot start at once
         * @return this builder
         */
        public Builder maxWaitingPerKey(int tasks) {
            maxWaitingPerKey = atLeast(0, tasks, "maxWaitingPerKey");
            return this;
        }

        /**
         * Adds a rate limit on all tasks together. May be repeated; all of them hold.
         *
         * @param limit the limit
         * @return this builder
         */
        public Builder rateLimit(RateLimit limit) {
            rateLimits.add(requireNonNull(limit, "rateLimit"));
            return this;
        }

        /**
         * Adds a rate limit that each key has to itself. May be repeated; all of them hold.
         *
         * @param limit the limit
         * @return this builder
         */
        public Builder rateLimitPerKey(RateLimit limit) {
            perKey = perKey.withRateLimit(requireNonNull(limit, "rateLimitPerKey"));
            return this;
        }

        /**
         * Gives keys limits of their own. The function is asked when a task comes for a key that is not
         * {@linkplain Scheduler#keys remembered}, on the thread that adds it. If it throws, that task fails. To make a
         * change known for a busy key, call {@link Key#resetLimits}. The function must not do that itself: an answer that a reset
         * has crossed is asked for again.
         *
         * @param limits returns a key's limits, which replace {@link #maxConcurrencyPerKey} and {@link #rateLimitPerKey}
         *     whole, or null to keep those
         * @return this builder
         */
        public Builder keyLimits(Function<? super String, @Nullable KeyLimits> limits) {
            keyLimits = requireNonNull(limits, "keyLimits");
            return this;
        }

        /**
         * Makes the scheduler find the other side's limit by itself, and follow it when it changes. It learns a
         * concurrency, a rate or both, from {@linkplain ThrottledException throttled} attempts, timeouts, latency and
         * {@linkplain TaskContext#reportQuota quotas}. Limits that you set stay as ceilings. Learning costs a few refusals,
         * so throttled attempts get 20 retries unless a task's {@link Retry} says otherwise.
         *
         * @return this builder
         * @throws IllegalArgumentException after {@link #adaptivePerKey}
         */
        public Builder adaptive() {
            return learn(Config.Adaptive.OVERALL);
        }

        /**
         * As {@link #adaptive()}, but starts from a guess instead of 4 slots, which saves a short job the search. A guess that is
         * wrong is corrected like any other limit.
         *
         * @param first such as the {@link Scheduler#learnedLimit} of the last run
         * @return this builder
         * @throws IllegalArgumentException after {@link #adaptivePerKey}
         */
        public Builder adaptive(LearnedLimit first) {
            adaptive().firstLimits.put(null, copyOf(first));
            return this;
        }

        /**
         * As {@link #adaptive()}, but learns a limit for each key. Tasks without a key count as one more key. What was learned of a key
         * is forgotten after a quarter of an hour without work, or when it is the oldest of 10,000 idle keys.
         *
         * @return this builder
         * @throws IllegalArgumentException after {@link #adaptive()}
         */
        public Builder adaptivePerKey() {
            return learn(Config.Adaptive.PER_KEY);
        }

        /**
         * As {@link #adaptivePerKey()}, but the keys named start from a guess, as with {@link #adaptive(LearnedLimit)}.
         *
         * @param first such as the {@link Key#learnedLimit} of each key in the last run
         * @return this builder
         * @throws IllegalArgumentException after {@link #adaptive()}
         */
        public Builder adaptivePerKey(Map<String, ? extends LearnedLimit> first) {
            adaptivePerKey();
            first.forEach((key, limit) -> firstLimits.put(requireNonNull(key, "key"), copyOf(limit)));
            return this;
        }

        private static LearnedLimit copyOf(LearnedLimit first) {
            OptionalDouble rate = requireNonNull(first, "first").startsPerSecond();
            return rate.isPresent()
                    ? LearnedLimit.of(first.concurrency(), rate.getAsDouble())
                    : LearnedLimit.of(first.concurrency());
        }

        private Builder learn(Config.Adaptive where) {
            if (adaptive != Config.Adaptive.NOWHERE && adaptive != where) {
                throw new IllegalArgumentException("a scheduler is adaptive or adaptivePerKey, but not both");
            }
            adaptive = where;
            return this;
        }

        /**
         * Sets how long a key may get nothing but {@linkplain ThrottledException refusals}. Its waiting tasks then fail with
         * the last refusal, and later tasks find out whether the other side is back. A pause that the other side named
         * does not count. A warning is logged after a minute. The default is 15 minutes.
         *
         * @param duration positive
         * @return this builder
         */
        public Builder giveUpAfter(Duration duration) {
            Checks.positive(duration, "giveUpAfter");
            giveUpAfter = duration;
            return this;
        }

        /**
         * Sets a breaker that counts all attempts together, and stops all tasks.
         *
         * @param breaker the breaker
         * @return this builder
         */
        public Builder breaker(Breaker breaker) {
            this.breaker = requireNonNull(breaker, "breaker");
            return this;
        }

        /**
         * Sets a breaker that each key has to itself. Tasks without a key have none.
         *
         * @param breaker the breaker
         * @return this builder
         */
        public Builder breakerPerKey(Breaker breaker) {
            breakerPerKey = requireNonNull(breaker, "breakerPerKey");
            return this;
        }

        /**
         * Sets the options that fill in what a task leaves unset.
         *
         * @param defaults the options
         * @return this builder
         */
        public Builder defaults(TaskOptions defaults) {
            this.defaults = requireNonNull(defaults, "defaults");
            return this;
        }

        /**
         * Adds a listener. May be repeated.
         *
         * @param listener the listener
         * @return this builder
         */
        public Builder listener(SchedulerListener listener) {
            listeners.add(requireNonNull(listener, "listener"));
            return this;
        }

        /**
         * Sets where blocking tasks run. The default is virtual threads from Java 21, and before that daemon threads that
         * come and go. The executor must run or refuse what it is given, not drop it. It is never shut down.
         *
         * @param executor the executor
         * @return this builder
         */
        public Builder blockingExecutor(Executor executor) {
            blockingExecutor = requireNonNull(executor, "blockingExecutor");
            return this;
        }

        /**
         * Sets where the functions of asynchronous tasks are called. By default that is the thread that adds the task or
         * frees its slot.
         *
         * @param executor the executor
         * @return this builder
         */
        public Builder startExecutor(Executor executor) {
            startExecutor = requireNonNull(executor, "startExecutor");
            return this;
        }

        /**
         * Sets the clock for timeouts, back-off and rates. The default is the real one.
         *
         * @param timeSource the clock, such as a {@link dev.headway.time.VirtualTime}
         * @return this builder
         */
        public Builder timeSource(TimeSource timeSource) {
            this.timeSource = requireNonNull(timeSource, "timeSource");
            return this;
        }

        /**
         * Sets what carries a caller's thread-local state to its task. By default nothing does.
         *
         * @param propagator the propagator
         * @return this builder
         */
        public Builder contextPropagator(ContextPropagator propagator) {
            contextPropagator = requireNonNull(propagator, "contextPropagator");
            return this;
        }

        /**
         * Adds limits that are shared with other processes. The scheduler's own limits hold too.
         * Every task then queues for at least one round trip.
         *
         * @param limit the limit, which the scheduler does not close
         * @return this builder
         */
        public Builder sharedLimit(SharedLimit limit) {
            sharedLimit = requireNonNull(limit, "sharedLimit");
            return this;
        }

        /** {@return a new scheduler with these settings} */
        public Scheduler build() {
            if (sharedLimit != null && maxWaiting == 0) {
                throw new IllegalArgumentException("maxWaiting must be at least 1 with a sharedLimit, but was 0");
            }
            return new Scheduler(this);
        }

        private int defaultConcurrency() {
            boolean hasOtherLimit = adaptive != Config.Adaptive.NOWHERE
                    || !rateLimits.isEmpty()
                    || !perKey.equals(KeyLimits.none())
                    || keyLimits != null
                    || sharedLimit != null;
            return hasOtherLimit ? Math.max(1000, perKey.maxConcurrency().orElse(0)) : 3;
        }

        private Config config() {
            return new Config(
                    name != null ? name : "scheduler-" + UNNAMED.incrementAndGet(),
                    maxConcurrency.orElseGet(this::defaultConcurrency),
                    maxWaiting,
                    maxWaitingPerKey,
                    List.copyOf(rateLimits),
                    perKey,
                    keyLimits,
                    breaker,
                    breakerPerKey,
                    adaptive,
                    new HashMap<>(firstLimits),
                    giveUpAfter,
                    defaults,
                    List.copyOf(listeners),
                    blockingExecutor,
                    startExecutor,
                    timeSource,
                    contextPropagator,
                    sharedLimit);
        }
    }
}
