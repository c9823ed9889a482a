package dev.headway.engine.bulk;

import dev.headway.engine.Engine;
import dev.headway.engine.FutureList;
import dev.headway.engine.Mutex;
import dev.headway.engine.Work;
import dev.headway.task.Task;
import dev.headway.task.TaskOptions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The tasks of a batch, and those who wait for them. */
public final class TaskGroup<R extends @Nullable Object> {
    /** A task's place is taken before it is added, since its function may add further tasks meanwhile. */
    private static final class Place<R extends @Nullable Object> {
        final @Nullable Place<R> before;

        /** Null if adding the task threw. */
        @Nullable
        Task<R> task;

        Place(@Nullable Place<R> before) {
            this.before = before;
        }
    }

    private final Engine engine;
    private final OpenTasks<R> openTasks;
    private final Mutex lock = new Mutex();

    // Guarded by the lock.
    private final FutureList<List<R>> awaitingValues = new FutureList<>();
    private final FutureList<List<Task<R>>> awaitingTasks = new FutureList<>();
    private @Nullable Place<R> last;
    private int unsettled;
    private @Nullable Throwable firstFailure;

    public TaskGroup(Engine engine) {
        this.engine = engine;
        this.openTasks = new OpenTasks<>(engine);
    }

    public Task<R> add(Work work) {
        return add(work, engine.config().defaults().priority());
    }

    public Task<R> add(Work work, int priority) {
        return add(new GroupedTask<>(engine, work, engine.config().defaults(), priority, false));
    }

    public Task<R> add(Work work, TaskOptions options) {
        TaskOptions merged = engine.withDefaults(options);
        return add(new GroupedTask<>(engine, work, merged, merged.priority(), false));
    }

    private Task<R> add(GroupedTask<R> task) {
        Place<R> place = lock.get(this::takePlace);
        try {
            if (openTasks.isCancelled()) {
                engine.tasks().addCancelled(task);
            } else {
                engine.tasks().add(task);
            }
        } catch (Throwable notAdded) {
            settle(null);
            throw notAdded;
        }
        place.task = task;
        openTasks.follow(task, this::settle);
        return task;
    }

    private Place<R> takePlace() {
        last = new Place<>(last);
        unsettled++;
        return last;
    }

    public CompletableFuture<List<R>> waitAll() {
        return waitIn(awaitingValues);
    }

    public CompletableFuture<List<Task<R>>> waitAllSettled() {
        return waitIn(awaitingTasks);
    }

    private <V> CompletableFuture<V> waitIn(FutureList<V> waiters) {
        CompletableFuture<V> future = lock.get(waiters::add);
        changeAndWake(() -> {});
        return future;
    }

    public void cancel() {
        openTasks.cancel();
    }

    private void settle(@Nullable Throwable failure) {
        changeAndWake(() -> {
            unsettled--;
            firstFailure = firstFailure == null ? failure : firstFailure;
        });
    }

    private void changeAndWake(Runnable change) {
        Runnable wake = lock.get(() -> {
            change.run();
            Throwable failure = firstFailure;
            Place<R> upTo = last;
            Collection<CompletableFuture<List<R>>> forValues =
                    unsettled == 0 || failure != null ? awaitingValues.takeAll() : List.of();
            Collection<CompletableFuture<List<Task<R>>>> forTasks =
                    unsettled == 0 ? awaitingTasks.takeAll() : List.of();
            return () -> {
                forValues.forEach(future -> completeWithValues(future, upTo, failure));
                forTasks.forEach(future -> future.complete(tasksUpTo(upTo)));
            };
        });
        wake.run();
    }

    private void completeWithValues(
            CompletableFuture<List<R>> future, @Nullable Place<R> upTo, @Nullable Throwable failure) {
        if (failure != null) {
            future.completeExceptionally(failure);
        } else if (!future.isDone()) {
            future.complete(tasksUpTo(upTo).stream().map(Task::join).toList());
        }
    }

    /** Settled places never change, so this needs no lock. */
    private List<Task<R>> tasksUpTo(@Nullable Place<R> upTo) {
        List<Task<R>> tasks = new ArrayList<>();
        for (Place<R> place = upTo; place != null; place = place.before) {
            if (place.task != null) {
                tasks.add(place.task);
            }
        }
        Collections.reverse(tasks);
        return Collections.unmodifiableList(tasks);
    }
}
