package dev.headway.engine;

import static dev.headway.engine.Timers.NEVER;
import static java.util.Objects.requireNonNull;

import dev.headway.limit.Quota;
import dev.headway.task.TaskStatus;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides which task may start, and charges it to all limits in one step. Used under the lock.
 *
 * <p>A key is <em>ready</em> if its own limits let its first task start. Only ready keys stand in line, so tasks behind a blocked
 * key cost nothing. Only the task that is next in line is tried against the scheduler's limits, so a heavy one is not
 * overtaken while it waits for room.
 *
 * <p>If one of a task's other keys holds it back, its list is parked at that key. A key that has room again releases its lists
 * one at a time, so a start costs the same however many wait for it.
 */
final class Admission {
    final Limits overall;

    private final Engine engine;
    private final Timers timers;
    private final FairQueue<KeyState> ready = new FairQueue<>();
    private final ArrayDeque<KeyState> changed = new ArrayDeque<>();

    /** Fires when the scheduler's limits let the next task start. Every timer is followed by a dispatch. */
    private final Timers.Timer opening = new Timers.Timer(() -> {});

    /** The keys that have room for their first parked list. */
    private final Set<KeyState> reopened = new LinkedHashSet<>();

    private boolean hasLoggedBottleneck;

    Admission(Engine engine, Config config) {
        this.engine = engine;
        this.timers = engine.timers;
        overall = new Limits(config.maxConcurrency(), false, timers);
        overall.setRateLimits(config.rateLimits());
        if (config.breaker() != null) {
            overall.addBreaker(config.breaker(), () -> engine.tasks.onBreakerOpen(null));
        }
        if (config.adaptive() == Config.Adaptive.OVERALL) {
            overall.makeAdaptive(config.firstLimits().get(null), overall);
        }
    }

    // The line of ready keys

    /** Call after any change to a key's tasks or limits. */
    void markChanged(KeyState key) {
        if (!key.isChanged) {
            key.isChanged = true;
            changed.add(key);
        }
    }

    /** As {@link #markChanged}, when one of its attempts or tasks has begun or ended. That is nothing to a key with no limits. */
    void markUsed(KeyState key) {
        if (key.name != null || key.limits.hasLimiters() || key instanceof KeyPool || overall.hasLimiters()) {
            markChanged(key);
        }
    }

    /** Puts each changed key where it now belongs: in line, asleep until a time or an attempt's end, or forgotten. */
    void refresh() {
        for (KeyState key = changed.poll(); key != null; key = changed.poll()) {
            key.isChanged = false;
            long wakeAt = Math.min(refreshGuests(key), refreshOwnTasks(key));
            sleepUntil(key, key.isIdle() ? onIdle(key) : onBusy(key, wakeAt));
            for (int i = 0; i < key.memberships.size(); i++) {
                key.memberships.get(i).refresh();
                markChanged(key.memberships.get(i).pool);
            }
            engine.events.onKeyChanged(key);
        }
    }

    /** Returns when time will let its first task start, if that is not now. */
    private long refreshOwnTasks(KeyState key) {
        for (ScheduledTask<?> first = key.queue.first(); first != null; first = key.queue.first()) {
            long opensAt = key.guestsGoFirst && key.hasGuestAheadOf(first) ? NEVER : opensAt(key, first, first.demand);
            if (!timers.hasCome(opensAt)) {
                leaveLine(key);
                return opensAt;
            }
            KeyState blocker = blockerOf(first);
            if (blocker == null) {
                ready.add(key, TaskQueue.priorityOf(first), false);
                return NEVER;
            }
            key.queue.park(requireNonNull(first.list), blocker);
            markChanged(blocker);
        }
        leaveLine(key);
        return NEVER;
    }

    /** Those that compete for one key's room come back together. If they lost their places, the same one would always win. */
    private void leaveLine(KeyState key) {
        boolean sharesRoom = key instanceof KeyPool || !key.memberships.isEmpty() || key.queue.hasParked();
        if (sharesRoom && key.queue.size() > 0) {
            ready.suspend(key);
        } else {
            ready.remove(key);
        }
    }

    /** Returns when time will let its first guest start, if that is not now. */
    private long refreshGuests(KeyState key) {
        long opensAt = guestMayStartAt(key);
        if (!timers.hasCome(opensAt)) {
            return opensAt;
        }
        reopened.add(key);
        return NEVER;
    }

    private static long guestMayStartAt(KeyState key) {
        ScheduledTask<?> guest = key.firstGuest();
        return guest == null ? NEVER : key.opensAt(guest.demand, false);
    }

    /** When a task's first key allows this demand. */
    static long opensAt(KeyState key, ScheduledTask<?> task, Demand demand) {
        return key.waitsForStrictOrder(demand.starts()) ? NEVER : key.opensAt(demand, task.route.reportsToFirstKey());
    }

    /** Which of a task's other keys holds it back, if any. A newcomer does not overtake those that are parked. */
    private @Nullable KeyState blockerOf(ScheduledTask<?> task) {
        for (int i = 0; i < task.route.others.size(); i++) {
            KeyState other = task.route.others.get(i);
            boolean isNewcomer = task.list == null || task.list.releasedBy == null;
            if ((isNewcomer && other.hasGuestAheadOf(task)) || !timers.hasCome(other.opensAt(task.demand, false))) {
                return other;
            }
        }
        return null;
    }

    /** Releases a key's parked lists in their order, until one stands in the line of ready keys or the key has no more room. */
    private void releaseGuests(KeyState key) {
        while (timers.hasCome(guestMayStartAt(key))) {
            TaskQueue.TaskList list = requireNonNull(key.parked().first());
            KeyState owner = requireNonNull(list.first().key);
            owner.queue.release(list);
            key.guestsGoFirst = false;
            markChanged(owner);
            markChanged(key);
            refresh();
            if (owner.isInHeap() && list.parkedAt == null) {
                return;
            }
        }
        reopened.remove(key);
        markChanged(key);
    }

    /** Returns when to look at it again. */
    private long onIdle(KeyState key) {
        engine.waiters.onKeyIdle(key);
        engine.refusals.reset(key.limits);
        key.timeNeeded = key.name == null ? key.timeNeeded : Double.NaN;
        long expiresAt = key.expiresAt();
        if (!timers.hasCome(expiresAt)) {
            engine.keys().setIdle(key, expiresAt != NEVER);
            return expiresAt;
        }
        engine.keys().forget(key);
        return NEVER;
    }

    private long onBusy(KeyState key, long wakeAt) {
        engine.keys().setIdle(key, false);
        return wakeAt;
    }

    private void sleepUntil(KeyState key, long time) {
        if (time == NEVER) {
            timers.cancel(key.timer);
        } else {
            key.timer = key.timer != null ? key.timer : new Timers.Timer(() -> markChanged(key));
            timers.set(key.timer, time);
        }
    }

    void enqueue(ScheduledTask<?> task, TaskQueue.Position position) {
        KeyState key = requireNonNull(task.key);
        task.status = TaskStatus.WAITING;
        task.position = position;
        key.queue.add(task);
        if (key.queue.first() == task) {
            markChanged(key);
        }
    }

    void dequeue(ScheduledTask<?> task) {
        KeyState key = requireNonNull(task.key);
        KeyState parkedAt = requireNonNull(task.list).parkedAt;
        if (parkedAt != null) {
            markChanged(parkedAt);
        }
        key.queue.remove(task);
        key.isScarce &= key.queue.size() > 0;
        markChanged(key);
    }

    /** Returns false unless the task is queued. */
    boolean setPriority(ScheduledTask<?> task, int priority) {
        if (task.isQueued() && priority != task.priority) {
            dequeue(task);
            task.priority = priority;
            enqueue(task, TaskQueue.Position.IN_ORDER);
        }
        return task.isQueued();
    }

    // Which task may start

    /** The task whose turn it is, whatever the scheduler's limits say. */
    @Nullable
    ScheduledTask<?> nextInLine() {
        KeyState key = ready.first();
        return key == null ? null : key.queue.first();
    }

    /** The task that may start now, if any. If only time is in the way, this sets a timer for it. */
    @Nullable
    ScheduledTask<?> nextAllowed() {
        while (true) {
            refresh();
            if (!reopened.isEmpty() && overall.hasRoom()) {
                List.copyOf(reopened).forEach(this::releaseGuests);
                refresh();
            }
            ScheduledTask<?> task = overall.hasRoom() ? nextInLine() : null;
            if (task == null ? !reopened.isEmpty() && overall.hasRoom() : !keysAllow(task, requireNonNull(task.key))) {
                // Its key does not belong in line any more, or more lists can be released.
                Optional.ofNullable(ready.first()).ifPresent(this::markChanged);
                continue;
            }
            long opensAt = task == null ? NEVER : overall.opensAt(task.demand, true);
            if (task == null || !timers.hasCome(opensAt)) {
                timers.set(opening, opensAt);
                return null;
            }
            if (!engine.deadlines.mustGoLast(task)) {
                timers.cancel(opening);
                return bestProbeInsteadOf(task);
            }
            dequeue(task);
            enqueue(task, TaskQueue.Position.LAST);
        }
    }

    /** Asked again just before a start: while a key stands in line, another may take the room of a key that they share. */
    private boolean keysAllow(ScheduledTask<?> task, KeyState key) {
        return timers.hasCome(opensAt(key, task, task.demand)) && blockerOf(task) == null;
    }

    /** A learned limit may want another task with the same needs to go first, as its probe. */
    private ScheduledTask<?> bestProbeInsteadOf(ScheduledTask<?> first) {
        KeyState key = requireNonNull(first.key);
        KeyState partition = first.route.partition;
        AdaptiveLimiter ofPartition = partition == null ? null : partition.limits.adaptive();
        AdaptiveLimiter adaptive = ofPartition != null ? ofPartition : adaptiveOf(key);
        return adaptive == null || key.settings.isStrictOrder() ? first : adaptive.chooseProbe(first, key.queue);
    }

    private @Nullable AdaptiveLimiter adaptiveOf(KeyState key) {
        return overall.adaptive() != null ? overall.adaptive() : key.limits.adaptive();
    }

    /** Whether the limits allow a task now, whichever keys stand in line. */
    boolean allows(ScheduledTask<?> task, KeyState key) {
        return overall.allows(task.demand) && keysAllow(task, key);
    }

    /** Whether a new task is ahead of all that it would queue with, and all limits allow it. */
    boolean wouldStartAtOnce(ScheduledTask<?> task, KeyState key) {
        if (!overall.hasRoom() || !reopened.isEmpty() || (key.guestsGoFirst && key.hasGuestAheadOf(task))) {
            return false;
        }
        long priority = TaskQueue.priorityOf(task);
        ScheduledTask<?> ofItsKey = key.queue.first();
        ScheduledTask<?> next = nextInLine();
        return (ofItsKey == null || (priority > TaskQueue.priorityOf(ofItsKey) && !key.settings.isStrictOrder()))
                && (next == null || priority > TaskQueue.priorityOf(next))
                && allows(task, key);
    }

    /** The first tasks of the ready keys, in the order of their turns, as far as their first keys would let them start together. */
    List<ScheduledTask<?>> upcoming(int most) {
        record Turn(ScheduledTask<?> task, long priority, long distance) {}
        List<Turn> turns = new ArrayList<>();
        for (KeyState key : ready.first(most)) {
            Turn last = null;
            int turn = 0;
            Demand sum = Demand.NONE;
            for (ScheduledTask<?> task : key.queue.first(most)) {
                sum = sum.plus(task.demand);
                if (last != null && !(key instanceof KeyPool) && !timers.hasCome(opensAt(key, task, sum))) {
                    break;
                }
                long priority = TaskQueue.priorityOf(task);
                turn = last != null && last.priority() == priority ? turn + 1 : 0;
                last = new Turn(task, priority, FairQueue.distance(key, turn));
                turns.add(last);
            }
        }
        turns.sort(Comparator.comparingLong(Turn::priority).reversed().thenComparingLong(Turn::distance));
        return turns.stream().limit(most).<ScheduledTask<?>>map(Turn::task).toList();
    }

    /** When slots will stand empty because no waiting task's key lets it start. A task of another key could use them. */
    long vacantAt() {
        return engine.tasks.waiting > 0 && ready.first() == null ? overall.opensAt(Demand.USUAL, true) : NEVER;
    }

    // Charging

    /** Takes a permit from the scheduler and from each key. A member of a pool may be one of the task's own keys too. */
    Limits.Permit acquire(Attempt attempt) {
        KeyState key = attempt.key;
        Route route = attempt.task().route;
        Demand demand = attempt.task().demand;
        Limits.Permit first = overall.acquire(demand, null, true);
        Limits.Permit last = first;
        if (key.name != null || key.limits.hasLimiters()) {
            last = last.next = key.limits.acquire(demand, key, key == attempt.reportsTo);
        }
        for (int i = 0; i < route.others.size(); i++) {
            last = acquireAsGuest(attempt, route.others.get(i), last);
        }
        if (attempt.reportsTo != key && !route.others.contains(attempt.reportsTo)) {
            acquireAsGuest(attempt, attempt.reportsTo, last);
        }
        key.unfinished++;
        key.starts++;
        key.guestsGoFirst = true;
        if (key.isInHeap()) {
            ready.endTurn(key);
            markChanged(key);
        }
        markUsed(key);
        logIfLearnedLimitIsBottleneck(attempt.reportsTo);
        return first;
    }

    private void logIfLearnedLimitIsBottleneck(KeyState key) {
        AdaptiveLimiter adaptive = hasLoggedBottleneck ? null : adaptiveOf(key);
        String finding =
                adaptive == null ? null : adaptive.bottleneck(engine.tasks.waiting > overall.running(), timers.now());
        if (finding != null) {
            hasLoggedBottleneck = true;
            String message = "Scheduler \"" + engine.name()
                    + "\" has kept most tasks waiting for minutes, under the limit that it learned"
                    + (adaptive == overall.adaptive() ? "" : " for " + key.describe()) + ": " + finding;
            engine.afterUnlock(() -> Failures.log(System.Logger.Level.INFO, message, null));
        }
    }

    private Limits.Permit acquireAsGuest(Attempt attempt, KeyState key, Limits.Permit last) {
        key.guests++;
        key.starts++;
        markChanged(key);
        boolean getsReports = key == attempt.reportsTo || (key.limits.isPartition && key.limits.adaptive() != null);
        last.next = key.limits.acquire(attempt.task().demand, key, getsReports);
        return last.next;
    }

    /** Does something with each of an attempt's permits. */
    void update(Attempt attempt, Consumer<Limits.Permit> change) {
        markUsed(attempt.key);
        for (Limits.Permit permit = attempt.permits; permit != null; permit = permit.next) {
            change.accept(permit);
            if (permit.key != null) {
                markChanged(permit.key);
            }
        }
    }

    void end(Attempt attempt) {
        attempt.key.unfinished--;
        update(attempt, permit -> {
            permit.end();
            if (permit.key != null && permit.key != attempt.key) {
                permit.key.guests--;
            }
        });
    }

    // What attempts report

    void settle(Attempt attempt, Optional<String> name, long cost) {
        if (attempt.isReporting() && !attempt.task().demand.needsOnlySlots()) {
            update(attempt, permit -> permit.settle(name, cost));
            if (engine.sharedLimit != null) {
                engine.sharedLimit.settle(attempt, name, cost);
            }
        }
    }

    /** One learned limit means one server, whatever the keys. Only the members of a pool still have quotas of their own. */
    void obey(Attempt attempt, Quota quota) {
        boolean isForAll =
                attempt.reportsTo.name == null || (overall.adaptive() != null && attempt.task().route.pool == null);
        if (attempt.isReporting()) {
            KeyState partition = engine.partitions.reportedToBy(attempt);
            KeyState key = partition != null ? partition : isForAll ? null : attempt.reportsTo;
            update(attempt, permit -> {
                if (permit.key == key && permit.report(quota)) {
                    engine.tasks.evictLater(key);
                }
            });
        }
    }

    /** Holds back a key, or everything if there is none, because the other side asked for that. */
    void pauseFor(KeyState key, Duration delay) {
        if (!delay.isZero() && !(key instanceof KeyPool)) {
            (key.name == null ? overall : key.limits).pauseFor(delay);
            markChanged(key);
            if (engine.sharedLimit != null) {
                engine.sharedLimit.holdBack(key.name, delay);
            }
        }
    }
}
