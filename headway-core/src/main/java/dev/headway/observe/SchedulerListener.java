package dev.headway.observe;

import dev.headway.limit.LearnedLimit;
import dev.headway.task.Task;
import dev.headway.task.WaitReason;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Hears what a scheduler does. Override what you need.
 *
 * <p>One task's events arrive in order and one at a time: added, then started and retry for each attempt, then exactly
 * one of succeeded, failed and cancelled. Its future completes after that, unless another thread is ending or joining the
 * same task just then. Different tasks' events may arrive on several threads at once. A listener may
 * call the scheduler and must not block. What it throws is logged and changes nothing.
 */
public interface SchedulerListener {
    /**
     * A task was accepted.
     *
     * @param task the task
     */
    default void onAdded(Task<?> task) {}

    /**
     * An attempt took its slot.
     *
     * @param task its task
     */
    default void onStarted(Task<?> task) {}

    /**
     * An attempt failed, and the task will be tried again.
     *
     * @param task the task
     * @param failure what the attempt failed with
     * @param delay the length of the back-off
     */
    default void onRetry(Task<?> task, Throwable failure, Duration delay) {}

    /**
     * A task succeeded. Do not wait for its future here.
     *
     * @param task the task
     * @param result its value
     */
    default void onSucceeded(Task<?> task, @Nullable Object result) {}

    /**
     * A task failed for good.
     *
     * @param task the task
     * @param failure the cause
     */
    default void onFailed(Task<?> task, Throwable failure) {}

    /**
     * A task was cancelled.
     *
     * @param task the task
     */
    default void onCancelled(Task<?> task) {}

    /**
     * A task was refused. It has no other event.
     *
     * @param task the task
     * @param reason why
     */
    default void onRejected(Task<?> task, Throwable reason) {}

    /**
     * An attempt let go of its slot. This comes once for each started attempt: just before its retry or outcome when it
     * ends by itself, and after that when it is timed out or cancelled.
     *
     * @param task its task
     */
    default void onSlotReleased(Task<?> task) {}

    /**
     * A key or the scheduler is now held back: its breaker has opened, the other side has asked for a pause, or a task
     * has to wait for one of its rate limits or quotas. For each key and reason, this and {@link #onLetGo} take turns.
     *
     * @param key the key, or null for the whole scheduler
     * @param reason what holds it back
     */
    default void onHeldBack(@Nullable String key, WaitReason reason) {}

    /**
     * What {@link #onHeldBack} told of is over. A rate limit lets go when no task waits for it any more.
     *
     * @param key the key, or null for the whole scheduler
     * @param reason what held it back
     */
    default void onLetGo(@Nullable String key, WaitReason reason) {}

    /**
     * An adaptive limit has changed: its concurrency, or its rate by more than a twentieth. These calls come one at a time
     * and in order.
     *
     * @param key the key, or null for the whole scheduler
     * @param limit the new limit
     */
    default void onLearnedLimit(@Nullable String key, LearnedLimit limit) {}

    /** The scheduler had work and now has none. */
    default void onIdle() {}
}
