package dev.headway.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.headway.task.Task;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The waiting tasks of one key, and the one definition of their order: by {@link #rank}, and then in the order added.
 *
 * <p>Tasks mostly arrive in that order. So the queue is a heap of sorted linked lists, usually one for each priority and
 * set of other keys, and adding or cancelling a task takes constant time. A list that another key holds back is parked there.
 */
final class TaskQueue {
    /** Where a task stands among those of its priority. */
    enum Position {
        /** A retry, or a task that goes on under other keys. It goes before them. */
        FRONT,
        IN_ORDER,
        /** It has too little time left, and goes behind the tasks of every priority. */
        LAST
    }

    /** What the tasks of one list have in common. */
    private record Kind(long rank, List<KeyState> otherKeys) {
        static final Kind USUAL = new Kind(1, List.of());

        boolean is(long otherRank, Route route) {
            return rank == otherRank && (otherKeys.isEmpty() ? route.others.isEmpty() : otherKeys.equals(route.others));
        }
    }

    /** A linked list of tasks. Their links are in the tasks, so a task is in one list at a time. */
    static final class TaskList extends FairQueue.Member {
        private @Nullable ScheduledTask<?> first;
        private @Nullable ScheduledTask<?> last;
        private int size;
        private Kind kind = Kind.USUAL;

        /** The key that holds it back, if any. */
        @Nullable
        KeyState parkedAt;

        /** The key that has let it go, until its first task leaves. */
        @Nullable
        KeyState releasedBy;

        @Override
        int share() {
            return requireNonNull(first().key).share();
        }

        ScheduledTask<?> first() {
            return requireNonNull(first);
        }

        int size() {
            return size;
        }

        boolean isEmpty() {
            return first == null;
        }

        void add(ScheduledTask<?> task) {
            size++;
            task.list = this;
            task.previous = last;
            if (last == null) {
                first = task;
            } else {
                last.next = task;
            }
            last = task;
        }

        void remove(ScheduledTask<?> task) {
            if (task.previous == null) {
                first = task.next;
            } else {
                task.previous.next = task.next;
            }
            if (task.next == null) {
                last = task.previous;
            } else {
                task.next.previous = task.previous;
            }
            size--;
            task.list = null;
            task.previous = null;
            task.next = null;
        }

        void copyTo(List<ScheduledTask<?>> tasks, int most) {
            ScheduledTask<?> task = first;
            for (int i = 0; i < most && task != null; i++, task = task.next) {
                tasks.add(task);
            }
        }
    }

    /** A priority lowered by this is below that of every task. */
    private static final long BELOW_ALL = 1L << 33;

    private final Heap<TaskList> lists = new Heap<>();
    private final boolean strict;
    private int size;

    /** The list that took the latest task, and that of each other kind. Most queues never need the map. */
    private @Nullable TaskList latest;

    private @Nullable Map<Kind, TaskList> latestByKind;

    private Set<TaskList> parked = Set.of();

    /** With strict order, only the order added counts. */
    TaskQueue(boolean strict) {
        this.strict = strict;
    }

    /** Lower goes first. */
    private long rank(ScheduledTask<?> task) {
        return strict ? 0 : -2 * priorityOf(task) + (task.position == Position.FRONT ? 0 : 1);
    }

    /** The priority with which a queued task competes. */
    static long priorityOf(ScheduledTask<?> task) {
        return task.position == Position.LAST ? task.priority - BELOW_ALL : task.priority;
    }

    int size() {
        return size;
    }

    @Nullable
    ScheduledTask<?> first() {
        TaskList list = lists.first();
        return list == null ? null : list.first;
    }

    /** The first so many tasks, in order. */
    List<ScheduledTask<?>> first(int most) {
        List<ScheduledTask<?>> tasks = new ArrayList<>();
        for (TaskList list : lists.first(most)) {
            if (tasks.size() >= most && list.kind.rank() > rank(tasks.get(tasks.size() - 1))) {
                break;
            }
            list.copyTo(tasks, most);
        }
        tasks.sort(Comparator.<ScheduledTask<?>>comparingLong(this::rank).thenComparingLong(Task::id));
        return tasks.subList(0, Math.min(most, tasks.size()));
    }

    /** All tasks, those of parked lists too, in no useful order. */
    List<ScheduledTask<?>> all() {
        List<ScheduledTask<?>> tasks = new ArrayList<>();
        lists.first(Integer.MAX_VALUE).forEach(list -> list.copyTo(tasks, Integer.MAX_VALUE));
        parked.forEach(list -> list.copyTo(tasks, Integer.MAX_VALUE));
        return tasks;
    }

    /** The first task of each list, parked or not. The rest of a list have the same keys. */
    Stream<ScheduledTask<?>> heads() {
        return Stream.concat(lists.first(Integer.MAX_VALUE).stream(), parked.stream())
                .map(TaskList::first);
    }

    /** Moves the tasks to a new queue with this kind of order. */
    TaskQueue reordered(boolean isStrict) {
        TaskQueue reordered = new TaskQueue(isStrict);
        for (ScheduledTask<?> task :
                all().stream().sorted(Comparator.comparingLong(Task::id)).toList()) {
            remove(task);
            reordered.add(task);
        }
        return reordered;
    }

    void add(ScheduledTask<?> task) {
        long rank = rank(task);
        TaskList list = latest != null && latest.kind.is(rank, task.route)
                ? latest
                : latestOf(new Kind(rank, task.route.others));
        if (list.last != null && list.last.id() > task.id()) {
            list = newList(list.kind);
        }
        if (list.isEmpty()) {
            lists.put(list, rank, task.id());
        }
        list.add(task);
        latest = list;
        size++;
    }

    private TaskList latestOf(Kind kind) {
        if (latest != null && !latest.isEmpty()) {
            latestByKind = requireNonNullElseGet(latestByKind, HashMap::new);
            latestByKind.put(latest.kind, latest);
        }
        TaskList list = latestByKind == null ? null : latestByKind.get(kind);
        return list != null ? list : newList(kind);
    }

    private static TaskList newList(Kind kind) {
        TaskList list = new TaskList();
        list.kind = kind;
        return list;
    }

    void remove(ScheduledTask<?> task) {
        TaskList list = requireNonNull(task.list);
        if (list.first == task) {
            if (list.parkedAt != null && (strict || list.size == 1)) {
                unpark(list);
            }
            list.releasedBy = null;
        }
        list.remove(task);
        size--;
        if (list.isEmpty()) {
            lists.remove(list);
            if (latestByKind != null) {
                latestByKind.remove(list.kind, list);
            }
        } else if (list.parkedAt == null) {
            lists.put(list, list.kind.rank(), list.first().id());
        }
    }

    // Parking

    boolean hasParked() {
        return !parked.isEmpty();
    }

    Set<TaskList> parked() {
        return parked;
    }

    /** A retry, and a list that was let go in vain, do not go to the back of that key's line. */
    void park(TaskList list, KeyState at) {
        lists.remove(list);
        parked = parked.isEmpty() ? new LinkedHashSet<>(4) : parked;
        parked.add(list);
        list.parkedAt = at;
        ScheduledTask<?> first = list.first();
        at.parked().add(list, priorityOf(first), list.releasedBy == at || first.position == Position.FRONT);
    }

    /** For a list whose turn has come at the key that held it back. */
    void release(TaskList list) {
        requireNonNull(list.parkedAt).parked().endTurn(list);
        list.releasedBy = list.parkedAt;
        unpark(list);
    }

    private void unpark(TaskList list) {
        requireNonNull(list.parkedAt).parked().remove(list);
        list.parkedAt = null;
        parked.remove(list);
        lists.put(list, list.kind.rank(), list.first().id());
    }
}
