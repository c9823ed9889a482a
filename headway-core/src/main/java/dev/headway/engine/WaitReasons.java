package dev.headway.engine;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.headway.task.TaskStatus;
import dev.headway.task.WaitReason;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says why tasks wait, and until when. Used under the lock. */
final class WaitReasons {
    private final Engine engine;
    private final Admission admission;

    WaitReasons(Engine engine) {
        this.engine = engine;
        this.admission = engine.admission;
    }

    @Nullable
    WaitReason of(ScheduledTask<?> task) {
        if (task.status == TaskStatus.BACKING_OFF) {
            return WaitReason.BACKOFF;
        }
        if (!task.isQueued() || task.key == null || task.list == null) {
            return null;
        }
        return ofQueued(task.key, task.list.parkedAt);
    }

    /** Of the tasks that a key has queued, or else of those that have it as their other key. */
    Optional<WaitReason> of(KeyState key) {
        return Optional.<ScheduledTask<?>>ofNullable(nextOf(key))
                .or(() -> key.guestsWaiting == 0 ? Optional.empty() : anyQueuedGuestOf(key))
                .map(task -> requireNonNull(of(task)))
                .or(() -> key.waiting() == 0 ? Optional.empty() : Optional.of(WaitReason.BACKOFF));
    }

    private Optional<ScheduledTask<?>> anyQueuedGuestOf(KeyState key) {
        return engine.keys()
                .all()
                .flatMap(first -> first.queue.heads())
                .filter(task -> task.route.others.contains(key))
                .findFirst();
    }

    /** A task that waits for a key, or in its queue, if any does. */
    @Nullable
    ScheduledTask<?> nextOf(KeyState key) {
        ScheduledTask<?> own = key.queue.first();
        if (own != null || key.firstGuest() != null) {
            return own != null ? own : key.firstGuest();
        }
        return key.queue.hasParked() ? key.queue.parked().iterator().next().first() : null;
    }

    /**
     * A task waits for whatever stops the first task of its queue, and then the task that is next in line. If nothing does, a
     * slot has just been freed and is about to be filled, and it waits for the first limit that more starts would meet.
     */
    private WaitReason ofQueued(KeyState key, @Nullable KeyState parkedAt) {
        if (admission.overall.paused) {
            return WaitReason.PAUSED;
        }
        ScheduledTask<?> first = requireNonNull(parkedAt != null ? parkedAt.firstGuest() : key.queue.first());
        Demand next = requireNonNullElse(admission.nextInLine(), first).demand;
        for (int starts = 1; starts > 0; starts *= 2) {
            Demand demand = first.demand.times(starts);
            WaitReason reason =
                    parkedAt != null ? parkedAt.obstacle(demand, false) : obstacleOfKeys(first, key, demand);
            reason = reason != null ? reason : admission.overall.obstacle(next.times(starts), true);
            if (reason != null) {
                return reason;
            }
            if (engine.sharedLimit != null) {
                return engine.sharedLimit.waitReason();
            }
        }
        return WaitReason.CONCURRENCY;
    }

    private static @Nullable WaitReason obstacleOfKeys(ScheduledTask<?> task, KeyState key, Demand demand) {
        WaitReason reason = key.obstacle(demand, task.route.reportsToFirstKey());
        if (reason == null && key.waitsForStrictOrder(demand.starts())) {
            return WaitReason.KEY_CONCURRENCY;
        }
        for (int i = 0; reason == null && i < task.route.others.size(); i++) {
            reason = task.route.others.get(i).obstacle(demand, false);
        }
        return reason;
    }

    /** An open breaker is not a limit that the key has used up. */
    static boolean isOverAKeysLimit(ScheduledTask<?> task, KeyState key) {
        WaitReason reason = obstacleOfKeys(task, key, task.demand);
        return key.name != null && (reason == null ? key.denied != null : reason != WaitReason.BREAKER);
    }

    Map<WaitReason, Integer> count() {
        Map<WaitReason, Integer> counts = new EnumMap<>(WaitReason.class);
        engine.keys().all().forEach(key -> {
            int notParked = key.queue.size();
            for (TaskQueue.TaskList list : key.queue.parked()) {
                counts.merge(ofQueued(key, list.parkedAt), list.size(), Integer::sum);
                notParked -= list.size();
            }
            if (notParked > 0) {
                counts.merge(ofQueued(key, null), notParked, Integer::sum);
            }
            if (key.backingOff > 0) {
                counts.merge(WaitReason.BACKOFF, key.backingOff, Integer::sum);
            }
        });
        return Collections.unmodifiableMap(counts);
    }

    /** How long until the last of the limits that time will lift allows this task. Empty if none is in its way. */
    Optional<Duration> timeUntilAllowed(ScheduledTask<?> task, KeyState key) {
        long time = Math.max(
                admission.overall.timedOpening(task.demand, true),
                timedOpening(task, key, task.route.reportsToFirstKey()));
        for (KeyState other : task.route.others) {
            time = Math.max(time, timedOpening(task, other, false));
        }
        return timeUntil(time);
    }

    Optional<Duration> timeUntil(long time) {
        return engine.timers.hasCome(time)
                ? Optional.empty()
                : Optional.of(Duration.ofNanos(time - engine.timers.now()));
    }

    private static long timedOpening(ScheduledTask<?> task, KeyState key, boolean getsReports) {
        return key instanceof KeyPool pool
                ? pool.members.stream()
                        .mapToLong(member -> timedOpening(task, member, true))
                        .min()
                        .orElseThrow()
                : key.limits.timedOpening(task.demand, getsReports);
    }
}
