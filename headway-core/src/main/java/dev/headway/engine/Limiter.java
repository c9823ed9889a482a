package dev.headway.engine;

import static dev.headway.engine.Timers.AT_ONCE;

import dev.headway.task.WaitReason;
import org.jspecify.annotations.Nullable;

/** A limit beyond a count of slots, on the scheduler or on one key. Used under the lock. */
interface Limiter {
    /** The demand cannot be met before this time: {@link Timers#NEVER} if an attempt must end first. Asking changes nothing. */
    long opensAt(Demand demand, long now);

    /** As {@link #opensAt}, for work that would start now if it could. A limit may learn from that. */
    default long request(Demand demand, long now) {
        return opensAt(demand, now);
    }

    /** Why a task waits while this is shut. */
    WaitReason reason();

    /** Until when listeners are told that it holds work back. {@code next} is the demand of the task that waits, if any. */
    default long holdsBackUntil(@Nullable Demand next, long now) {
        return next == null ? AT_ONCE : opensAt(next, now);
    }

    default void onStart(Limits.Permit permit, long now) {}

    /** The permit's demand is about to become this. */
    default void onSettle(Limits.Permit permit, Demand settled) {}

    /** Comes before the slots are freed, unless they were given up early. An inconclusive attempt has none. */
    default void onFeedback(Limits.Permit permit, FailurePolicy.Feedback feedback, long now) {}

    default void onSlotsFreed(Limits.Permit permit, long now) {}

    default void onEnd(Limits.Permit permit, long now) {}

    /** When nothing is left to remember, if no attempt is under way. */
    long expiresAt();

    /** When forgetting it can no longer pass a limit that the user or the other side has set. */
    default long bindsUntil() {
        return expiresAt();
    }
}
