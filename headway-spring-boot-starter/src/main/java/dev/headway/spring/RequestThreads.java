package dev.headway.spring;

import dev.headway.Scheduler;
import dev.headway.internal.WaitTimeoutException;
import dev.headway.task.QueueFullException;
import dev.headway.task.TaskOptions;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Bounds how many of a servlet container's threads wait for one key, over all schedulers. Beyond the bound, a blocking call
 * starts at once or is refused. A bound on the key's queue would also refuse tasks that hold no thread.
 *
 * <p>A key may keep no more threads waiting than are left free, so that many flooding keys together leave some too.
 */
final class RequestThreads {
    /** Set while a thread serves a request. */
    static final ThreadLocal<@Nullable RequestThreads> CURRENT = new ThreadLocal<>();

    /** Under a shared limit, every start waits for an answer. */
    private static final Duration ROUND_TRIP = Duration.ofMillis(250);

    private final int all;
    private final int perKey;
    private final Map<String, Integer> waiting = new ConcurrentHashMap<>();

    /** Those in a call with a key, whether it waits or runs. */
    private final Set<Thread> held = ConcurrentHashMap.newKeySet();

    RequestThreads(int all, int perKey) {
        this.all = all;
        this.perKey = perKey;
    }

    static RequestThreads withFixedBound(int perKey) {
        return new RequestThreads(Integer.MAX_VALUE, perKey);
    }

    private int bound() {
        return Math.min(perKey, Math.max(1, all - held.size()));
    }

    /** A blocking call on the current thread. */
    static final class Call implements AutoCloseable {
        private final TaskOptions options;
        private final String key;

        /** Null if the call is not counted. */
        private final @Nullable RequestThreads threads;

        private final boolean isOutermost;
        private final boolean isBeyondBound;
        private boolean isWaiting = true;

        Call(Scheduler scheduler, TaskOptions given) {
            key = given.key().orElse("");
            threads = given.key().isPresent() ? CURRENT.get() : null;
            isOutermost = threads != null && threads.held.add(Thread.currentThread());
            isBeyondBound = threads != null && threads.waiting.merge(key, 1, Integer::sum) > threads.bound();
            options = isBeyondBound
                    ? given.withMaxWait(scheduler.sharedLimit().isPresent() ? ROUND_TRIP : Duration.ZERO)
                    : given;
        }

        TaskOptions options() {
            return options;
        }

        /** Throws if the task's failure was the bound's doing. */
        void requireNotRefused(Throwable failure) {
            if (isWaiting && isBeyondBound && failure instanceof WaitTimeoutException timeout) {
                throw new QueueFullException(
                        "a call was refused: too many request threads already wait for key \"" + key
                                + "\" (headway.request-threads-per-key)",
                        key,
                        timeout.retryAfter().orElse(null));
            }
        }

        /** For when an attempt begins. May be repeated. */
        void endWait() {
            if (threads != null && isWaiting) {
                threads.waiting.computeIfPresent(key, (same, count) -> count == 1 ? null : count - 1);
            }
            isWaiting = false;
        }

        @Override
        public void close() {
            endWait();
            if (threads != null && isOutermost) {
                threads.held.remove(Thread.currentThread());
            }
        }
    }
}
