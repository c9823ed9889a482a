package dev.headway.model;

import dev.headway.model.Subject.Plan;
import dev.headway.model.Subject.Setup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Whose turn it is: one unsorted list of tasks, and the keys in the order that they became able to start. */
final class ModelQueue {
    private record Turn(String key, long priority) {}

    final List<ModelTask> tasks = new ArrayList<>();
    private final List<Turn> turns = new ArrayList<>();
    private final Map<String, ModelLimits> limitsByKey = new HashMap<>();
    private final Setup setup;
    private final ModelClock clock;

    ModelQueue(Setup setup, ModelClock clock) {
        this.setup = setup;
        this.clock = clock;
        limitsByKey.put(null, new ModelLimits(Integer.MAX_VALUE, List.of()));
    }

    /** The model never forgets a key, so a key that the scheduler forgets too early shows as a difference. */
    ModelLimits limits(String key) {
        return limitsByKey.computeIfAbsent(key, unused -> new ModelLimits(setup.slotsPerKey(), setup.keyRates()));
    }

    /** The task that is next in line, which its key's limits allow; null if there is none. */
    ModelTask next() {
        Turn best = null;
        for (Turn turn : turns) {
            if (best == null || turn.priority() > best.priority()) {
                best = turn;
            }
        }
        return best == null ? null : firstOf(best.key());
    }

    boolean wouldBeNext(Plan plan) {
        return outranks(plan, next())
                && outranks(plan, firstOf(plan.key()))
                && limits(plan.key()).allows(plan, clock.now);
    }

    private static boolean outranks(Plan plan, ModelTask other) {
        return other == null || plan.priority() > other.rank();
    }

    void endTurn(String key) {
        turns.removeIf(turn -> Objects.equals(turn.key(), key));
    }

    /** Called after any change to a key. It keeps its turn for as long as it can start a task of the same priority. */
    void review(String key) {
        ModelTask first = firstOf(key);
        ModelLimits limits = limits(key);
        if (first == null || !limits.allows(first.plan, clock.now)) {
            endTurn(key);
        } else if (!turns.contains(new Turn(key, first.rank()))) {
            endTurn(key);
            turns.add(new Turn(key, first.rank()));
        }
        long delay = delayUntilFree(limits, first);
        boolean hasEmptied = first == null && limits.hasQueue;
        limits.hasQueue = first != null;
        if (hasEmptied || !clock.isSet(delay, limits)) {
            clock.cancel(limits);
            if (delay > 0) {
                clock.after(delay, limits, () -> review(key));
            }
        }
    }

    /**
     * How long until a key can start its first task or, if it has none, could be forgotten; 0 if that is now or is not a
     * matter of time. Keys that come free at one instant take their turns in the order that this became known. A key
     * whose queue empties loses its place in that order.
     */
    private long delayUntilFree(ModelLimits limits, ModelTask first) {
        for (long time = clock.now; time <= limits.horizon(clock.now); time++) {
            if (first == null ? limits.remembersNothing(time) : limits.allows(first.plan, time)) {
                return time - clock.now;
            }
        }
        return 0;
    }

    private ModelTask firstOf(String key) {
        ModelTask first = null;
        for (ModelTask task : tasks) {
            if ((first == null || task.goesBefore(first)) && Objects.equals(task.plan.key(), key)) {
                first = task;
            }
        }
        return first;
    }
}
