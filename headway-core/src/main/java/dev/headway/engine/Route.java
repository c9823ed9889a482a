package dev.headway.engine;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The keys that a task needs beside its first, in whose queue it stands. Used under the lock. */
final class Route {
    /** That of most tasks. */
    static final Route NONE = new Route(List.of(), null, null);

    /** Each must allow a start. The pool is among them, unless the task has no other key and stands in the pool's own queue. */
    final List<KeyState> others;

    final @Nullable KeyPool pool;

    /** The last of the others, if the task is {@link dev.headway.internal.Partitioned}. */
    final @Nullable KeyState partition;

    /** The member of the pool that its latest attempt had, or that its next is about to have. */
    @Nullable
    KeyState member;

    /** The name of the member that its latest attempt had. */
    @Nullable
    String chosenKey;

    /** How many of its attempts probed a broken member. They use up no retry. */
    int probes;

    /** Whether its next start goes on with its last attempt, under other keys. */
    boolean isContinued;

    private Route(List<KeyState> others, @Nullable KeyPool pool, @Nullable KeyState partition) {
        this.others = others;
        this.pool = pool;
        this.partition = partition;
    }

    /** The same task's route through other keys. */
    Route through(List<KeyState> keys, @Nullable KeyPool newPool, @Nullable KeyState newPartition) {
        Route route = new Route(keys, newPool, newPartition);
        route.chosenKey = chosenKey;
        route.probes = probes;
        route.isContinued = isContinued;
        return route;
    }

    Route continued() {
        Route route = through(others, pool, partition);
        route.isContinued = true;
        return route;
    }

    Route withoutKeys() {
        return chosenKey == null && !isContinued ? NONE : through(List.of(), null, null);
    }

    void onStart() {
        if (isContinued) { // NONE is shared by all threads, and is never written.
            isContinued = false;
        }
        if (pool != null && member != null) {
            chosenKey = member.name;
            probes += pool.isAvoidableProbe(member) ? 1 : 0;
        }
    }

    /** Whether attempts report to the first key, so that its breaker and its learned limit apply. */
    boolean reportsToFirstKey() {
        return pool == null;
    }
}
