package dev.headway.engine;

import dev.headway.internal.AttemptControl;
import dev.headway.task.TaskContext;
import dev.headway.task.TaskFunction;
import dev.headway.task.TaskOptions;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Runs a blocking task on the thread that waits for it, by making that thread the task's executor. */
public final class CallerThread<T extends @Nullable Object> implements TaskFunction<T> {
    private final Callable<? extends T> function;
    private final Inbox inbox = new Inbox();

    /** Set if somebody other than the scheduler interrupted the caller. */
    private @Nullable InterruptedException interruption;

    private CallerThread(Callable<? extends T> function) {
        this.function = Objects.requireNonNull(function, "task");
    }

    public static <T extends @Nullable Object> T call(
            Engine engine, Callable<? extends T> function, TaskOptions options) throws Exception {
        CallerThread<T> caller = new CallerThread<>(function);
        TaskOptions merged = engine.withDefaults(options);
        Work work = new Work(Work.Kind.BLOCKING, caller);
        ScheduledTask<T> task = new ScheduledTask<>(engine, work, merged, merged.priority()) {
            @Override
            Executor callerThread() {
                return caller.inbox;
            }
        };
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        engine.tasks.add(task).handle((value, failure) -> {
            caller.inbox.wake();
            return caller;
        });
        caller.serve(task);
        return caller.outcomeOf(task);
    }

    @Override
    public T call(TaskContext context) throws Exception {
        try {
            return function.call();
        } catch (InterruptedException e) {
            if (context.isCancelled()) {
                throw e;
            }
            // A retry would swallow the interrupt.
            interruption = e;
            throw new CancellationException("the calling thread was interrupted");
        }
    }

    private void serve(ScheduledTask<T> task) {
        try (AttemptControl.Wait wait = task.engine.deadlocks.beginWait(task)) {
            while (!task.isDone()) {
                inbox.runNext();
            }
        } catch (InterruptedException e) {
            if (task.cancel(true)) {
                interruption = e;
            } else {
                Thread.currentThread().interrupt();
            }
        }
    }

    private T outcomeOf(ScheduledTask<T> task) throws Exception {
        Throwable failure = interruption != null ? interruption : task.failure().orElse(null);
        if (failure == null) {
            return task.join();
        }
        if (failure instanceof Error error) {
            throw error;
        }
        throw failure instanceof Exception exception ? exception : new ExecutionException(failure);
    }
}
