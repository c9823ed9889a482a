package dev.headway.engine;

import static java.util.Objects.requireNonNull;

import dev.headway.task.Retry;
import dev.headway.task.TaskOptions;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture.AsynchronousCompletionTask;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A scheduler seen as an executor. It ignores the defaults: whoever is handed an executor expects no retries. */
public final class LimitedExecutor implements Executor {
    /** A runnable is either run, once for each attempt, or dropped. A cancel races with its first attempt. */
    private enum Fate {
        OPEN,
        RUN,
        DROPPED
    }

    private final Engine engine;
    private final TaskOptions options;
    private final AtomicBoolean hasWarned = new AtomicBoolean();

    public LimitedExecutor(Engine engine, TaskOptions options) {
        this.engine = engine;
        this.options = requireNonNull(options, "options").hasRetry() ? options : options.withRetry(Retry.none());
    }

    @Override
    public void execute(Runnable command) {
        requireNonNull(command, "command");
        AtomicReference<Fate> fate = new AtomicReference<>(Fate.OPEN);
        Work work = Work.action(() -> {
            if (fate.compareAndExchange(Fate.OPEN, Fate.RUN) != Fate.DROPPED) {
                command.run();
            }
        });
        ScheduledTask<?> task = engine.tasks.add(new ScheduledTask<>(engine, work, options, options.priority()));
        if (task.isDone()
                && task.attempts() == 0
                && task.failure().orElse(null) instanceof RejectedExecutionException refusal) {
            throw refusal;
        }
        task.whenComplete((value, failure) -> {
            logIfFailed(task, failure);
            if (fate.compareAndSet(Fate.OPEN, Fate.DROPPED)) {
                drop(command, task);
            }
        });
    }

    private static void logIfFailed(ScheduledTask<?> task, @Nullable Throwable failure) {
        if (failure != null && !(failure instanceof CancellationException)) {
            Failures.log("The runnable of " + task.describe() + " failed", failure);
        }
    }

    /** Tells whoever waits for a runnable that will never run. {@code CompletableFuture} offers no way to. */
    private void drop(Runnable command, ScheduledTask<?> task) {
        if (command instanceof AsynchronousCompletionTask) {
            if (!hasWarned.getAndSet(true)) {
                Failures.log(
                        "The runnable of " + task.describe() + " was dropped, so the CompletableFuture behind it will"
                                + " never complete. Instead of supplyAsync(work, scheduler.asExecutor()), use"
                                + " scheduler.submit(work), whose future is cancelled.",
                        null);
            }
        } else if (command instanceof Future<?> future) {
            future.cancel(false);
        }
    }
}
