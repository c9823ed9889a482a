package dev.headway.engine;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.atomic.AtomicReferenceFieldUpdater;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A lock for holds that are short and run no user code. It is not reentrant. Unlike a {@code ReentrantLock}, it is released
 * even when the stack is full, because that takes no call: the holder clears {@link #owner}, and then calls {@link #wakeNext}.
 */
public final class Mutex {
    private static final long RETRY_NANOS = MILLISECONDS.toNanos(5);
    private static final long LONGEST_RETRY_NANOS = MILLISECONDS.toNanos(40);

    private static final AtomicReferenceFieldUpdater<Mutex, @Nullable Thread> OWNER =
            AtomicReferenceFieldUpdater.newUpdater(Mutex.class, Thread.class, "owner");

    volatile @Nullable Thread owner;

    private final AbstractQueuedSynchronizer waiters = new AbstractQueuedSynchronizer() {
        @Override
        protected boolean tryAcquire(int unused) {
            return tryLock();
        }

        @Override
        protected boolean tryRelease(int unused) {
            return true;
        }
    };

    public <R extends @Nullable Object> R get(Supplier<R> action) {
        lock();
        try {
            return action.get();
        } finally {
            owner = null;
            wakeNext();
        }
    }

    public void run(Runnable action) {
        get(() -> {
            action.run();
            return true;
        });
    }

    void lock() {
        if (!tryLock()) {
            contend();
        }
    }

    void wakeNext() {
        waiters.release(1);
    }

    private boolean tryLock() {
        return OWNER.compareAndSet(this, null, Thread.currentThread());
    }

    /**
     * Only the first in line is woken, and that may be a virtual thread with no carrier. So each waiter looks for itself now
     * and then, or the timeouts that would free the carriers could never fire.
     */
    private void contend() {
        Thread thread = Thread.currentThread();
        if (owner == thread) {
            throw new IllegalStateException("the lock is not reentrant, so a TimeSource must not call its scheduler");
        }
        boolean interrupted = false;
        try {
            for (long wait = RETRY_NANOS; owner != thread; wait = Math.min(2 * wait, LONGEST_RETRY_NANOS)) {
                try {
                    waiters.tryAcquireNanos(1, wait);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
            if (interrupted) {
                thread.interrupt();
            }
        } catch (Error afterLocking) {
            if (owner == thread) {
                owner = null;
            }
            throw afterLocking;
        }
    }
}
