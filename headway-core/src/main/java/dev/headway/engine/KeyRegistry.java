package dev.headway.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.headway.internal.Partitioned;
import dev.headway.limit.KeyLimits;
import dev.headway.limit.LearnedLimit;
import dev.headway.limit.RateLimit;
import dev.headway.task.Task;
import dev.headway.task.TaskOptions;
import dev.headway.task.WaitReason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes and forgets keys, and does what users ask of one. A key is remembered while it has work, a pause, limits that were
 * set, or anything on record. The public methods take the lock, and the others are called under it.
 */
public final class KeyRegistry {
    /** The members of a pool. Their hash takes constant time, since it is needed for every task. */
    private record Members(List<String> names) {
        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Members that && names.equals(that.names);
        }

        @Override
        public int hashCode() {
            return Objects.hash(names.size(), names.get(0), names.get(names.size() / 2), names.get(names.size() - 1));
        }
    }

    /** A key's limits, and how many {@link #changes} there had been when they were asked for. */
    record Answer(KeyLimits limits, long asOf) {}

    private static final int MOST_IDLE = 10_000;

    private final Engine engine;
    private final Config config;
    private final Map<String, KeyState> byName = new LinkedHashMap<>();
    private final Map<Members, KeyPool> pools = new LinkedHashMap<>();
    private final KeyState unkeyed;

    /** The keys that are remembered only for what they have on record, oldest first. */
    private final Set<KeyState> idle = new LinkedHashSet<>();

    /** Counts the calls that set or reset limits, so that an answer which was slow to come cannot undo a later one. */
    private final AtomicLong changes = new AtomicLong();

    /** The last reset, by the hash of a key's name, since that key may be about to be made. A collision only repeats a question. */
    private final long[] lastResets = new long[64];

    KeyRegistry(Engine engine, Config config) {
        this.engine = engine;
        this.config = config;
        unkeyed = create(null);
    }

    // Making and forgetting

    @Nullable
    KeyState find(@Nullable String name) {
        return name == null ? unkeyed : byName.get(name);
    }

    /** The key in whose queue tasks with these options stand, if it is remembered. */
    @Nullable
    KeyState findFirst(TaskOptions options) {
        boolean isPoolOnly = options.keys().isEmpty() && !options.anyKey().isEmpty();
        return isPoolOnly
                ? pools.get(new Members(options.anyKey()))
                : find(options.key().orElse(null));
    }

    /** The keys for which the user's function must be asked, outside the lock, before a task may have these options. */
    List<String> lackingLimits(TaskOptions options, Map<String, Answer> given) {
        if (config.keyLimits() == null) {
            return List.of();
        }
        boolean isPoolKnown = options.anyKey().isEmpty() || pools.containsKey(new Members(options.anyKey()));
        return Stream.concat(options.keys().stream(), isPoolKnown ? Stream.empty() : options.anyKey().stream())
                .filter(name -> !byName.containsKey(name) || byName.get(name).awaitsLimits)
                .filter(name -> !given.containsKey(name) || given.get(name).asOf() < lastResets[slotOf(name)])
                .toList();
    }

    private int slotOf(String name) {
        return Math.floorMod(name.hashCode(), lastResets.length);
    }

    /** Asks the user's function, and throws what that throws. Not under the lock. */
    Answer askLimits(String name) {
        long asOf = changes.get();
        KeyLimits given = config.keyLimits() == null ? null : config.keyLimits().apply(name);
        return new Answer(requireNonNullElse(given, config.perKey()), asOf);
    }

    /** Gives a task its route, and returns the key in whose queue it would stand. */
    KeyState route(ScheduledTask<?> task, Map<String, Answer> given) {
        List<String> names = task.options.keys();
        String partitionName = partitionOf(task);
        if (names.size() <= 1 && task.options.anyKey().isEmpty() && partitionName == null) {
            task.route = task.route.withoutKeys();
            return names.isEmpty() ? unkeyed : open(names.get(0), given);
        }
        List<KeyState> keys = new ArrayList<>();
        names.forEach(name -> keys.add(open(name, given)));
        KeyPool pool = task.options.anyKey().isEmpty() ? null : openPool(task.options.anyKey(), given);
        if (pool != null) {
            keys.add(pool);
        }
        KeyState partition = partitionName == null ? null : openPartition(partitionName);
        if (partition != null) {
            keys.add(partition);
        }
        task.route = task.route.through(List.copyOf(keys.subList(1, keys.size())), pool, partition);
        return keys.get(0);
    }

    /** The members of a pool have their own quotas already. */
    static @Nullable String partitionOf(ScheduledTask<?> task) {
        return task.options.classifier().orElse(null) instanceof Partitioned partitioned
                        && task.options.anyKey().isEmpty()
                        && !task.options.keys().isEmpty()
                ? partitioned.partition()
                : null;
    }

    /** It has none of the limits per key, which its tasks' first key applies. */
    KeyState openPartition(String name) {
        return byName.computeIfAbsent(name, unused -> {
            KeyState partition = new KeyState(name, new Limits(Integer.MAX_VALUE, true, engine.timers));
            partition.limits.isPartition = true;
            engine.admission.markChanged(partition);
            return partition;
        });
    }

    /** A key that is made here is forgotten again unless it gets work or settings in the same hold of the lock. */
    private KeyState open(String name, Map<String, Answer> given) {
        KeyState key = byName.get(name);
        if (key == null) {
            key = create(name);
            byName.put(name, key);
            engine.admission.markChanged(key);
        }
        if (key.awaitsLimits && given.containsKey(name)) {
            apply(given.get(name), key, false);
        }
        return key;
    }

    private static void apply(Answer answer, KeyState key, boolean isSet) {
        if (answer.asOf() >= key.limitsAsOf) {
            key.setLimits(answer.limits());
            key.limitsAsOf = answer.asOf();
            key.hasSetLimits = isSet;
        }
    }

    private KeyPool openPool(List<String> names, Map<String, Answer> given) {
        return pools.computeIfAbsent(new Members(names), unused -> {
            KeyPool pool =
                    new KeyPool(names.stream().map(name -> open(name, given)).toList(), engine.timers);
            engine.admission.markChanged(pool);
            return pool;
        });
    }

    private KeyState create(@Nullable String name) {
        KeyState key = new KeyState(name, new Limits(Integer.MAX_VALUE, true, engine.timers));
        if (name != null) {
            key.setLimits(config.perKey());
            key.awaitsLimits = config.keyLimits() != null;
        }
        if (name != null && config.breakerPerKey() != null) {
            key.limits.addBreaker(config.breakerPerKey(), () -> engine.tasks.onBreakerOpen(key));
        }
        if (config.adaptive() == Config.Adaptive.PER_KEY) {
            key.limits.makeAdaptive(config.firstLimits().get(name), engine.admission.overall);
        }
        return key;
    }

    /** Of too many idle keys, the oldest lose what they have learned and their breaker. No rate, pause or quota is cut short. */
    void setIdle(KeyState key, boolean isIdle) {
        if (key.isListedIdle == isIdle) {
            return;
        }
        key.isListedIdle = isIdle;
        key.isEvicted = false;
        if (!isIdle) {
            idle.remove(key);
        } else if (idle.add(key) && idle.size() > MOST_IDLE) {
            KeyState oldest = idle.iterator().next();
            idle.remove(oldest);
            oldest.isEvicted = true;
            engine.admission.markChanged(oldest);
        }
    }

    void forget(KeyState key) {
        setIdle(key, false);
        if (!(key instanceof KeyPool pool)) {
            byName.remove(key.name, key);
            return;
        }
        pools.remove(
                new Members(pool.members.stream()
                        .map(member -> requireNonNull(member.name))
                        .toList()),
                pool);
        for (KeyState member : pool.members) {
            member.memberships = member.memberships.stream()
                    .filter(membership -> membership.pool != pool)
                    .toList();
            engine.admission.markChanged(member);
        }
    }

    /** After the end, what keys have on record is of no use. */
    void forgetRecords() {
        pools.clear();
        idle.clear();
        byName.values().removeIf(key -> !key.hasSetLimits && !key.limits.paused);
    }

    /** All keys and pools, and first the key of the tasks without a key. */
    Stream<KeyState> all() {
        return Stream.of(List.of(unkeyed), byName.values(), pools.values()).flatMap(Collection::stream);
    }

    /** The open tasks that have this key, or that run on it as a member of their pool, in the order added. */
    List<ScheduledTask<?>> tasksOf(KeyState key) {
        List<ScheduledTask<?>> tasks = key.guests == 0 ? key.ownTasks() : engine.tasks.openTasks();
        tasks.removeIf(task -> task.key != key
                && !task.route.others.contains(key)
                && (task.attempt == null || task.attempt.reportsTo != key));
        tasks.sort(Comparator.comparingLong(Task::id));
        return tasks;
    }

    /** The open tasks for which a change to this key may matter. */
    List<ScheduledTask<?>> tasksAffectedBy(KeyState key) {
        return key.memberships.isEmpty() ? tasksOf(key) : engine.tasks.openTasks();
    }

    // What users ask

    public List<String> names() {
        return engine.read(() -> List.copyOf(byName.keySet())).stream().sorted().toList();
    }

    public KeyLimits limits(String name) {
        Optional<KeyLimits> inForce =
                read(name, key -> key.awaitsLimits ? Optional.empty() : Optional.of(key.settings), Optional.empty());
        return inForce.orElseGet(() -> askLimits(name).limits());
    }

    public void setLimits(String name, KeyLimits limits) {
        change(name, key -> apply(new Answer(limits, changes.incrementAndGet()), key, true));
    }

    public void resetLimits(String name) {
        boolean isRemembered = engine.read(() -> {
            lastResets[slotOf(name)] = changes.incrementAndGet();
            return byName.containsKey(name);
        });
        if (isRemembered) {
            Answer answer = askLimits(name);
            change(name, key -> apply(answer, key, false));
        }
    }

    public void setPaused(String name, boolean paused) {
        change(name, key -> key.limits.paused = paused);
    }

    public int cancel(String name, boolean runningToo) {
        return engine.update(() -> {
            KeyState key = find(name);
            return key == null ? 0 : engine.tasks.cancel(tasksOf(key), runningToo);
        });
    }

    public boolean isPaused(String name) {
        return read(name, key -> key.limits.paused, false);
    }

    public int running(String name) {
        return read(name, key -> key.limits.running(), 0);
    }

    public int waiting(String name) {
        return read(name, KeyState::waiting, 0);
    }

    public Optional<Duration> waitingFor(String name) {
        return read(
                name,
                key -> key.waiting() == 0
                        ? Optional.empty()
                        : Optional.of(Duration.ofNanos(engine.timers.now() - key.waitingSince)),
                Optional.empty());
    }

    public Optional<LearnedLimit> learnedLimit(String name) {
        return read(name, key -> key.limits.learnedLimit(), Optional.empty());
    }

    public Optional<WaitReason> waitReason(String name) {
        return read(name, engine.waitReasons::of, Optional.empty());
    }

    public Optional<Duration> nextStartIn(String name) {
        return read(
                name,
                key -> Optional.ofNullable(engine.waitReasons.nextOf(key))
                        .flatMap(task -> engine.waitReasons.timeUntilAllowed(task, requireNonNull(task.key))),
                Optional.empty());
    }

    public boolean hasOpenBreaker(String name) {
        return read(name, key -> key.limits.hasOpenBreaker(), false);
    }

    public CompletableFuture<@Nullable Void> whenIdle(String name) {
        return read(name, engine.waiters::whenKeyIsIdle, CompletableFuture.completedFuture(null));
    }

    private void change(String name, Consumer<KeyState> change) {
        engine.change(() -> {
            KeyState key = open(name, Map.of());
            List<RateLimit> ratesBefore = key.limits.rateLimits();
            int slotsBefore = key.limits.maxSlots;
            // A change of order takes its lists back from the keys where they are parked.
            key.queue.parked().forEach(list -> engine.admission.markChanged(requireNonNull(list.parkedAt)));
            change.accept(key);
            engine.admission.markChanged(key);
            if ((key.limits.paused && engine.queuePolicy.keysStayPaused)
                    || !key.limits.rateLimits().equals(ratesBefore)
                    || (!key.memberships.isEmpty() && key.limits.maxSlots != slotsBefore)) {
                engine.tasks.evict(tasksAffectedBy(key));
            }
        });
    }

    private <R extends @Nullable Object> R read(String name, Function<KeyState, R> question, R ifForgotten) {
        return engine.read(() -> {
            KeyState key = find(name);
            return key == null ? ifForgotten : question.apply(key);
        });
    }
}
