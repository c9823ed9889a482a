package dev.headway.time;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A clock that moves only when told to, for testing timeouts, back-off and rates without waiting.
 *
 * <pre>{@code
 * VirtualTime time = new VirtualTime();
 * Scheduler scheduler = Scheduler.builder().timeSource(time).build();
 * Task<Void> task = scheduler.add(() -> time.sleep(Duration.ofHours(1)));
 * time.advance(Duration.ofHours(1)); // the task is now done
 * }</pre>
 *
 * <p>Any thread may use it. Blocking tasks still run on real threads, which {@link #advance} does not wait for.
 */
public final class VirtualTime implements TimeSource {
    private record Entry(long at, long order, Runnable action) implements Comparable<Entry> {
        @Override
        public int compareTo(Entry other) {
            return at != other.at ? Long.compare(at, other.at) : Long.compare(order, other.order);
        }
    }

    private final TreeSet<Entry> alarms = new TreeSet<>();
    private long now;
    private long alarmsSet;

    /** Creates a clock that stands at zero. */
    public VirtualTime() {}

    /** {@return how far the clock has moved} */
    public Duration elapsed() {
        return Duration.ofNanos(nanoTime());
    }

    /**
     * Moves the clock, and runs all that falls due on this thread: in time order, and at equal times in the order set.
     *
     * @param duration how far to move; not negative
     */
    public void advance(Duration duration) {
        long end = after(nanos(duration));
        for (Entry due = stepTowards(end); due != null; due = stepTowards(end)) {
            due.action().run();
        }
    }

    /**
     * Stands in for work that takes time.
     *
     * @param duration how long it takes; not negative
     * @return a future that completes when the clock has moved that far, which for zero is at once
     */
    public CompletableFuture<@Nullable Void> sleep(Duration duration) {
        CompletableFuture<@Nullable Void> woken = new CompletableFuture<>();
        long nanos = nanos(duration);
        if (nanos == 0) {
            woken.complete(null);
        } else {
            Alarm alarm = schedule(nanos, () -> woken.complete(null));
            woken.whenComplete((value, failure) -> alarm.cancel());
        }
        return woken;
    }

    @Override
    public synchronized long nanoTime() {
        return now;
    }

    @Override
    public synchronized Alarm schedule(long delayNanos, Runnable action) {
        Entry entry = new Entry(after(Math.max(0, delayNanos)), alarmsSet++, requireNonNull(action, "action"));
        alarms.add(entry);
        return () -> remove(entry);
    }

    @Override
    public void execute(Runnable dueWork) {
        dueWork.run();
    }

    @Override
    public String toString() {
        return "VirtualTime[" + elapsed() + "]";
    }

    private synchronized @Nullable Entry stepTowards(long end) {
        Entry due = alarms.isEmpty() || alarms.first().at() > end ? null : alarms.pollFirst();
        now = Math.max(now, due == null ? end : due.at());
        return due;
    }

    private synchronized void remove(Entry entry) {
        alarms.remove(entry);
    }

    private synchronized long after(long nanos) {
        return now + Math.min(nanos, Long.MAX_VALUE - now);
    }

    private static long nanos(Duration duration) {
        if (requireNonNull(duration, "duration").isNegative()) {
            throw new IllegalArgumentException("duration must not be negative, but was " + duration);
        }
        return NANOSECONDS.convert(duration);
    }
}
