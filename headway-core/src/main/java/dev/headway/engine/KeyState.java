package dev.headway.engine;

import static dev.headway.engine.Timers.NEVER;
import static java.util.Objects.requireNonNullElseGet;

import dev.headway.limit.KeyLimits;
import dev.headway.task.WaitReason;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tasks and limits of one key, or of the tasks without a key. Used under the lock.
 *
 * <p>A task stands in the queue of its first key. To its other keys it is a <em>guest</em>. While one of those holds it back, its
 * list is parked there, and the rest of its queue goes on.
 */
class KeyState extends FairQueue.Member {
    /** Null for the tasks without a key, and for a pool. */
    final @Nullable String name;

    final Limits limits;

    /** The tasks that run or back off. */
    final TaskQueue.TaskList underWay = new TaskQueue.TaskList();

    TaskQueue queue = new TaskQueue(false);
    KeyLimits settings = KeyLimits.none();
    List<KeyPool.Membership> memberships = List.of();

    /** Whether the user has set the limits on the key itself, so that they outlast its tasks. */
    boolean hasSetLimits;

    /** Whether the limits are only a stand-in, until the user's function has been asked. */
    boolean awaitsLimits;

    /** See {@link KeyRegistry.Answer}. */
    long limitsAsOf;

    int backingOff;

    /** Attempts that are not released, with or without their slots, and ended tasks whose future is not complete. */
    int unfinished;

    /** Guest tasks whose future is not complete, and guest attempts that are not released. */
    int guests;

    int guestsWaiting;

    /** When a task last began to wait while none did. */
    long waitingSince;

    /** Whether its own tasks had the last start. They and the guests take turns. */
    boolean guestsGoFirst;

    private @Nullable FairQueue<TaskQueue.TaskList> parked;

    /** How many attempts it has started, as their first key or as another. */
    long starts;

    /** Whether {@link KeyRegistry} has counted it as idle, and whether that has too many to remember this one. */
    boolean isListedIdle;

    boolean isEvicted;

    /** Whether it is among those that {@link Admission} must look at again. */
    boolean isChanged;

    /** Fires when its first task or guest may start, or when it may be forgotten. */
    Timers.@Nullable Timer timer;

    /** What the shared limit has denied it, until that says to ask again. */
    @Nullable
    Demand denied;

    /** Whether that has denied it anything since its queue was last empty. */
    boolean isScarce;

    /** Kept by {@link Deadlines}. */
    double timeNeeded = Double.NaN;

    KeyState(@Nullable String name, Limits limits) {
        this.name = name;
        this.limits = limits;
    }

    @Override
    final int share() {
        return settings.share();
    }

    final void setLimits(KeyLimits newSettings) {
        if (newSettings.isStrictOrder() != settings.isStrictOrder()) {
            queue = queue.reordered(newSettings.isStrictOrder());
        }
        settings = newSettings;
        awaitsLimits = false;
        limits.maxSlots = settings.maxConcurrency().orElse(Integer.MAX_VALUE);
        limits.setRateLimits(settings.rateLimits());
    }

    /** Its limits do not allow this before that time: {@link Timers#NEVER} if time alone will not do. */
    long opensAt(Demand demand, boolean getsReports) {
        return denied != null && demand.covers(denied) ? NEVER : limits.opensAt(demand, getsReports);
    }

    @Nullable
    WaitReason obstacle(Demand demand, boolean getsReports) {
        return limits.obstacle(demand, getsReports);
    }

    /** Whether its own tasks must wait for an earlier one, before so many of them start. */
    final boolean waitsForStrictOrder(long startsAtOnce) {
        return settings.isStrictOrder() && (hasWorkUnderWay() || queue.hasParked() || startsAtOnce > 1);
    }

    /** The guests' lists that it holds back. */
    final FairQueue<TaskQueue.TaskList> parked() {
        parked = requireNonNullElseGet(parked, FairQueue::new);
        return parked;
    }

    final @Nullable ScheduledTask<?> firstGuest() {
        TaskQueue.TaskList list = parked == null ? null : parked.first();
        return list == null ? null : list.first();
    }

    final boolean hasGuestAheadOf(ScheduledTask<?> task) {
        ScheduledTask<?> guest = firstGuest();
        return guest != null && TaskQueue.priorityOf(guest) >= TaskQueue.priorityOf(task);
    }

    /** The tasks that have it as their first key, and wait or back off. */
    final int ownWaiting() {
        return queue.size() + backingOff;
    }

    final int waiting() {
        return ownWaiting() + guestsWaiting;
    }

    /** Call before a task is counted as waiting. */
    final void beforeTaskWaits(Timers timers) {
        if (name != null && waiting() == 0) {
            waitingSince = timers.now();
        }
    }

    final boolean hasWorkUnderWay() {
        return unfinished > 0 || !underWay.isEmpty();
    }

    final boolean isIdle() {
        return queue.size() == 0 && !hasWorkUnderWay() && guests == 0;
    }

    /** When it may be forgotten, if it is idle. */
    long expiresAt() {
        return name == null || hasSetLimits || limits.paused || !memberships.isEmpty()
                ? NEVER
                : limits.expiresAt(isEvicted);
    }

    /** The tasks that have it as their first key, and have not ended. */
    final List<ScheduledTask<?>> ownTasks() {
        List<ScheduledTask<?>> tasks = queue.all();
        underWay.copyTo(tasks, Integer.MAX_VALUE);
        return tasks;
    }

    String describe() {
        return name == null ? "the tasks without a key" : "key \"" + name + "\"";
    }
}
