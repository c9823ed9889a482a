package dev.headway.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.headway.task.TaskContext;
import dev.headway.task.TaskOptions;
import dev.headway.time.TimeSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A scheduler's lock, and its parts. Every change is {@linkplain #update decided} under the one lock, where no user code runs, and
 * leaves {@link Effects}. The thread that made the change then {@linkplain #dispatch carries them out} without the lock, so
 * user code may block, throw or call back in without harm to other threads. There is no scheduler thread.
 *
 * <p>The public methods take the lock. The others are called under it, unless they say otherwise.
 */
public final class Engine {
    private final Config config;
    private final TimeSource timeSource;
    private final Executor platformThreads;
    final FailurePolicy failurePolicy;
    private final Mutex lock = new Mutex();

    // The parts, and all fields below, are guarded by the lock.
    final Timers timers;
    final Admission admission;
    final QueuePolicy queuePolicy;
    final WaitReasons waitReasons;
    final Deadlines deadlines;
    final RefusalWatch refusals;
    final EventDispatcher events;
    final Waiters waiters = new Waiters(this);
    final DeadlockDetector deadlocks = new DeadlockDetector(this);
    final @Nullable SharedLimitClient sharedLimit;
    final Partitions partitions = new Partitions(this);
    private final KeyRegistry keys;
    final TaskLifecycle tasks;
    final AttemptLifecycle attempts;

    private @Nullable Effects effects;
    boolean idle = true;
    boolean isShutDown;

    /** What puts off idleness, beside attempts and events: each task until its callbacks have returned, and each bulk run. */
    long unfinished;

    public Engine(Config config) {
        this.config = config;
        timeSource = requireNonNullElseGet(config.timeSource(), () -> new SystemTime(threads("timer")));
        platformThreads = threads("task").cachedPool();
        failurePolicy = new FailurePolicy(config, timeSource);
        timers = new Timers(timeSource, this::onAlarm);
        admission = new Admission(this, config);
        queuePolicy = new QueuePolicy(this, config);
        waitReasons = new WaitReasons(this);
        deadlines = new Deadlines(this);
        refusals = new RefusalWatch(this, config.giveUpAfter());
        events = new EventDispatcher(this, config.listeners());
        keys = new KeyRegistry(this, config);
        sharedLimit = config.sharedLimit() == null ? null : new SharedLimitClient(this, config.sharedLimit());
        tasks = new TaskLifecycle(this);
        attempts = new AttemptLifecycle(this, threads("task"), platformThreads);
    }

    /** They get the class loader of the code that builds the scheduler, which is the one that knows the application. */
    private Threads threads(String purpose) {
        return new Threads(
                "headway-" + config.name() + "-" + purpose,
                Thread.currentThread().getContextClassLoader());
    }

    // The lock, and the dispatch that follows every change

    /** Takes the lock for a question, or for a note that lets nothing start. */
    <R extends @Nullable Object> R read(Supplier<R> question) {
        return lock.<R>get(() -> {
            timers.forgetNow();
            return question.get();
        });
    }

    /** Takes the lock for a change, and then does all that follows from it. */
    <R extends @Nullable Object> R update(Supplier<R> change) {
        R result;
        Effects due;
        lock.lock();
        try {
            timers.forgetNow();
            result = change.get();
            due = advance();
        } finally {
            lock.owner = null;
            lock.wakeNext();
        }
        if (due != null) {
            // A caller may rely on a future being complete, so only the rest can be put off.
            due.runAnnouncements();
            Trampoline.run(() -> dispatch(due, true));
        }
        return result;
    }

    /** As {@link #update}, with no result. */
    void change(Runnable change) {
        update(() -> {
            change.run();
            return true;
        });
    }

    /** Carries out effects, and asks for more until there are none. A loop, so that the stack stays flat. Not under the lock. */
    private void dispatch(@Nullable Effects first, boolean isAnnounced) {
        for (Effects due = first; due != null; isAnnounced = false) {
            if (!isAnnounced) {
                Trampoline.hideInterrupt();
                due.runAnnouncements();
            }
            Attempt attempt = due.toStart;
            Attempt.Result result = attempt == null ? null : attempts.start(attempt);
            Trampoline.hideInterrupt();
            due.runActions();
            due = next(due, attempt == null || result == null ? null : attempts.judge(attempt, result));
        }
    }

    /** For work that ends on another thread than the one that started it, or later. Not under the lock. */
    void onEnd(Attempt attempt, Attempt.Result result) {
        Trampoline.run(() -> {
            Trampoline.hideInterrupt();
            dispatch(next(null, attempts.judge(attempt, result)), false);
        });
    }

    /** Takes the lock to note what has been carried out, and returns what is to be done next. */
    private @Nullable Effects next(@Nullable Effects done, @Nullable Runnable change) {
        lock.lock();
        try {
            timers.forgetNow();
            for (ScheduledTask<?> task; done != null && (task = done.pollEnded()) != null; ) {
                tasks.onPublished(task);
            }
            if (change != null) {
                change.run();
            }
            return advance();
        } finally {
            lock.owner = null;
            lock.wakeNext();
        }
    }

    /** Ends every hold that changed anything. Earlier effects go first, so that a callback can pause or add before a start. */
    private @Nullable Effects advance() {
        admission.refresh();
        if (effects == null && admission.overall.running() == 0) {
            onNoneRunning();
        }
        if (effects == null) {
            tasks.startNext();
        }
        if (effects == null) {
            waiters.wakeProducers();
            events.postLimitChanges();
        }
        admission.refresh();
        timers.updateAlarm(!idle);
        return takeEffects();
    }

    Effects effects() {
        effects = effects != null ? effects : new Effects(events);
        return effects;
    }

    void afterUnlock(Runnable action) {
        effects().add(action);
    }

    boolean hasAttemptToStart() {
        return effects != null && effects.toStart != null;
    }

    private @Nullable Effects takeEffects() {
        Effects due = effects;
        effects = null;
        return due;
    }

    /** What follows from each timer is handed over by itself, so that a slow callback in one delays no other. */
    private void onAlarm() {
        List<Effects> due = new ArrayList<>();
        lock.run(() -> {
            timers.forgetNow();
            timers.clearAlarm();
            while (timers.fireNext()) {
                admission.refresh();
                Optional.ofNullable(takeEffects()).ifPresent(due::add);
            }
            timers.updateAlarm(!idle);
        });
        due.add(new Effects(events));
        for (Effects ofOneTimer : due) {
            Runnable work = () -> Trampoline.run(() -> dispatch(ofOneTimer, false));
            try {
                timeSource.execute(work);
            } catch (OutOfMemoryError outOfThreads) {
                work.run();
            }
        }
    }

    // Idleness

    void putOffIdleness() {
        unfinished++;
        idle = false;
    }

    private void onNoneRunning() {
        waiters.onNoneRunning();
        if (unfinished == 0 && !idle && events.allAreDelivered()) {
            idle = true;
            refusals.reset(admission.overall);
            refusals.reset(requireNonNull(keys.find(null)).limits);
            events.onIdle();
            waiters.onIdle();
            letGoIfClosed();
        }
    }

    void shutDown() {
        isShutDown = true;
        queuePolicy.keysStayPaused = true;
        waiters.onShutDown();
        letGoIfClosed();
    }

    /** Nothing can start any more, so what keys have on record is of no use. */
    private void letGoIfClosed() {
        if (isShutDown && idle) {
            timers.cancelAll();
            waiters.onClosed();
            keys.forgetRecords();
        }
    }

    // For bulk runs and batches

    /** Keeps the scheduler from being idle until {@link #endProducing}, since more tasks may come at any moment. */
    public void beginProducing() {
        lock.run(this::putOffIdleness);
    }

    public void endProducing() {
        change(() -> unfinished--);
    }

    /** Starts what may start. For a thread that may have freed a slot, and is about to block. */
    public void startWhatMayStart() {
        change(() -> {});
    }

    /** Whether a task that has failed might succeed with fewer inputs, and may be repeated so. It asks user code. */
    public boolean mayBeBadRequest(TaskContext lastAttempt, Throwable failure) {
        return FailurePolicy.mayBeBadRequest((Attempt) lastAttempt, failure);
    }

    // What does not change. It needs no lock.

    public String name() {
        return config.name();
    }

    public Config config() {
        return config;
    }

    public TimeSource timeSource() {
        return timeSource;
    }

    /** Where bulk input is read, which may block. A clock of the user's decides that, so that a test repeats exactly. */
    public Executor inputExecutor() {
        return timeSource instanceof SystemTime ? platformThreads : timeSource::execute;
    }

    public TaskLifecycle tasks() {
        return tasks;
    }

    public KeyRegistry keys() {
        return keys;
    }

    public Controls controls() {
        return new Controls(this);
    }

    public TaskOptions withDefaults(TaskOptions options) {
        return requireNonNull(options, "options").withDefaults(config.defaults());
    }

    /** Captures this thread's context, if there is a propagator. Throws what that throws. */
    public @Nullable CapturedContext captureContext() {
        return config.contextPropagator() == null ? null : new CapturedContext(config.contextPropagator());
    }
}
