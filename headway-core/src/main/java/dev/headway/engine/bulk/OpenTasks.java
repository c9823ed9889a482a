package dev.headway.engine.bulk;

import dev.headway.engine.Engine;
import dev.headway.engine.Mutex;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tasks of a batch or a bulk run that have not ended, so that they can be cancelled together. */
final class OpenTasks<R extends @Nullable Object> {
    private final Engine engine;
    private final Mutex lock = new Mutex();

    // Guarded by the lock. Once it is cancelled, the links belong to the thread that did so.
    private @Nullable GroupedTask<R> newest;
    private volatile boolean cancelled;

    /** The task that {@link #anyIsQueued} found last. It saves the search for as long as it stays queued. */
    private @Nullable GroupedTask<R> queued;

    OpenTasks(Engine engine) {
        this.engine = engine;
    }

    /** Keeps a task that has been added until it ends, and then tells the listener. */
    void follow(GroupedTask<R> task, GroupedTask.EndListener listener) {
        if (task.isDone()) {
            listener.onEnd(task.cause());
            return;
        }
        boolean kept = lock.get(() -> !cancelled && link(task));
        task.reportEndTo(kept ? this : null, listener);
        if (!kept) {
            task.cancel(true);
        }
    }

    private boolean link(GroupedTask<R> task) {
        task.older = newest;
        if (newest != null) {
            newest.newer = task;
        }
        newest = task;
        return true;
    }

    void remove(GroupedTask<R> task) {
        lock.run(() -> {
            if (!cancelled) {
                unlink(task);
            }
        });
    }

    private void unlink(GroupedTask<R> task) {
        if (task.older != null) {
            task.older.newer = task.newer;
        }
        if (task.newer != null) {
            task.newer.older = task.older;
        } else {
            newest = task.older;
        }
        task.older = null;
        task.newer = null;
    }

    /** Whether some task is neither running nor backing off, as of this thread's last question to the engine. */
    boolean anyIsQueued() {
        return lock.get(() -> {
            if (cancelled) {
                return false;
            }
            if (queued == null || !queued.isQueued()) {
                queued = newest;
            }
            while (queued != null && !queued.isQueued()) {
                queued = queued.older;
            }
            return queued != null;
        });
    }

    /** Cancels the tasks, and all that are followed later. */
    void cancel() {
        boolean isFirst = lock.get(() -> {
            boolean before = cancelled;
            cancelled = true;
            return !before;
        });
        if (isFirst) {
            List<GroupedTask<R>> open = new ArrayList<>();
            for (GroupedTask<R> task = newest; task != null; task = newest) {
                open.add(task);
                unlink(task);
            }
            Collections.reverse(open);
            engine.tasks().cancelAll(open);
        }
    }

    boolean isCancelled() {
        return cancelled;
    }
}
