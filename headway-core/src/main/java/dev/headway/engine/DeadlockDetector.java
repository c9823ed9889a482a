package dev.headway.engine;

import static java.util.Objects.requireNonNull;

import dev.headway.internal.AttemptControl.Wait;
import dev.headway.internal.CurrentAttempt;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.WeakHashMap;

/** Warns when attempts wait for tasks that need the very slots which those attempts hold. It keeps a wait-for graph. */
final class DeadlockDetector {
    private static final int MOST_NAMED = 10;

    /** It keeps the limits of its beginning, since an attempt can move to a partition while it waits. */
    private record Edge(ScheduledTask<?> awaited, long slots, List<Limits> limits) {}

    /** The attempts under some limits that wait, and their slots in all. */
    private static final class Blocked {
        final Set<Attempt> attempts = new LinkedHashSet<>();
        long slots;
    }

    private final Engine engine;

    // Guarded by the lock.
    private final Map<Attempt, Edge> edges = new HashMap<>();
    private final Map<Limits, Blocked> blocked = new HashMap<>();
    private final Set<ScheduledTask<?>> reported = Collections.newSetFromMap(new WeakHashMap<>());

    DeadlockDetector(Engine engine) {
        this.engine = engine;
    }

    /** For a thread that is about to wait for a task. */
    Wait beginWait(ScheduledTask<?> awaited) {
        return beginWait(awaited, false);
    }

    /** A client's caller has no task to cancel, so it gets an exception in place of the warning. */
    Wait beginWait(ScheduledTask<?> awaited, boolean refuses) {
        JoinableFuture.prepareToWaitFor(awaited);
        if (!awaited.isDone() && engine.read(awaited::hasEnded)) {
            // This may be the very thread that was to complete it next.
            engine.tasks.helpToPublish(awaited);
        }
        if (awaited.isDone()
                || !(CurrentAttempt.get() instanceof Attempt waiter)
                || waiter.task().engine != engine
                || !engine.read(() -> add(waiter, awaited))) {
            return () -> {};
        }
        List<String> deadlock = engine.read(() -> takeDeadlock(waiter));
        if (!deadlock.isEmpty() && refuses) {
            engine.read(() -> {
                edges.values().forEach(edge -> reported.remove(edge.awaited()));
                return remove(waiter);
            });
            throw new IllegalStateException("Deadlock: " + awaited.describe()
                    + " needs a slot that the tasks which wait for such requests hold."
                    + " Call a limited client outside its scheduler's tasks, or give it a scheduler of its own.");
        }
        if (!deadlock.isEmpty()) {
            Failures.log(describe(deadlock), null);
        }
        return () -> engine.read(() -> remove(waiter));
    }

    private boolean add(Attempt waiter, ScheduledTask<?> awaited) {
        Edge edge = new Edge(awaited, waiter.holdsSlots ? waiter.task().demand.weight() : 0, limitsOf(waiter));
        if (edges.putIfAbsent(waiter, edge) != null) {
            return false;
        }
        for (Limits limits : edge.limits()) {
            Blocked under = blocked.computeIfAbsent(limits, unused -> new Blocked());
            under.attempts.add(waiter);
            under.slots += edge.slots();
        }
        return true;
    }

    private Edge remove(Attempt waiter) {
        Edge edge = requireNonNull(edges.remove(waiter));
        for (Limits limits : edge.limits()) {
            Blocked under = requireNonNull(blocked.get(limits));
            under.attempts.remove(waiter);
            under.slots -= edge.slots();
            if (under.attempts.isEmpty()) {
                blocked.remove(limits);
            }
        }
        return edge;
    }

    private List<Limits> limitsOf(Attempt attempt) {
        List<Limits> limits = new ArrayList<>();
        for (Limits.Permit permit = attempt.permits; permit != null; permit = permit.next) {
            limits.add(permit.key == null ? engine.admission.overall : permit.key.limits);
        }
        return limits;
    }

    /** The waits that keep this attempt waiting for ever. Empty if any can end, or has been reported before. */
    private List<String> takeDeadlock(Attempt waiter) {
        Map<Attempt, ScheduledTask<?>> stuck = new HashMap<>();
        Set<Set<Attempt>> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Queue<Attempt> open = new ArrayDeque<>(List.of(waiter)); !open.isEmpty(); ) {
            Attempt attempt = open.remove();
            Edge edge = edges.get(attempt);
            Set<Attempt> inTheWay = edge == null ? Set.of() : inTheWayOf(edge.awaited());
            if (edge == null || inTheWay.isEmpty() || reported.contains(edge.awaited())) {
                return List.of();
            }
            if (stuck.put(attempt, edge.awaited()) == null && seen.add(inTheWay)) {
                open.addAll(inTheWay);
            }
        }
        reported.addAll(stuck.values());
        return stuck.entrySet().stream()
                .sorted(Comparator.comparingLong(wait -> wait.getKey().task().id()))
                .map(wait -> wait.getKey().task().describe() + " waits for "
                        + wait.getValue().describe())
                .toList();
    }

    /** Attempts of which one must stop waiting before the task can end. Empty if it can end without. */
    private Set<Attempt> inTheWayOf(ScheduledTask<?> task) {
        KeyState key = task.key;
        if (task.hasEnded() || key == null) {
            return Set.of();
        }
        if (task.attempt != null) {
            return Set.of(task.attempt);
        }
        List<Limits> needed = new ArrayList<>(List.of(key.limits, engine.admission.overall));
        task.route.others.forEach(other -> needed.add(1, other.limits));
        for (Limits limits : needed) {
            Blocked under = blocked.get(limits);
            boolean isStrict = limits == key.limits && key.settings.isStrictOrder();
            boolean isLearned = limits == key.limits || limits == engine.admission.overall || limits.isPartition;
            int slots = isLearned ? limits.usableSlots() : limits.maxSlots;
            if (under != null && (isStrict || (under.slots > 0 && under.slots + task.demand.weight() > slots))) {
                return under.attempts;
            }
        }
        return Set.of();
    }

    private static String describe(List<String> waits) {
        String more = waits.size() > MOST_NAMED ? "; and " + (waits.size() - MOST_NAMED) + " more" : "";
        return "Deadlock: tasks wait for tasks that need their slots: "
                + String.join("; ", waits.subList(0, Math.min(waits.size(), MOST_NAMED))) + more
                + ". Call releaseSlot() on the TaskContext before waiting. Under strict order, give subtasks another key.";
    }
}
