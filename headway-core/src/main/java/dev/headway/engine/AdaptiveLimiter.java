package dev.headway.engine;

import static dev.headway.engine.Timers.AT_ONCE;
import static dev.headway.engine.Timers.NEVER;
import static java.util.Objects.requireNonNull;

import dev.headway.engine.learning.Learner;
import dev.headway.engine.learning.QuotaPace;
import dev.headway.engine.learning.Sample;
import dev.headway.limit.LearnedLimit;
import dev.headway.limit.Quota;
import dev.headway.task.Verdict;
import dev.headway.task.WaitReason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Puts a {@link Learner} in charge of the scheduler or of one key. The learner counts in seconds. */
final class AdaptiveLimiter implements Limiter {
    /** How long what was learned of a key outlasts its work. */
    private static final long MEMORY = Duration.ofMinutes(15).toNanos();

    /** A rate moves with every start, and listeners are told only of a change by this part. */
    private static final double NOTICEABLE = 0.05;

    /** So many waiting tasks are looked at for a probe. */
    private static final int CANDIDATES = 200;

    /** For a task that is safe to repeat, fewer: that is asked at many starts. */
    private static final int CANDIDATES_TO_REPEAT = 16;

    private static final Comparator<ScheduledTask<?>> BEST_PROBE = Comparator.<ScheduledTask<?>, Boolean>comparing(
                    task -> !task.options.isIdempotent())
            .thenComparingInt(task -> task.throttledRetries);

    /** It is the bottleneck once it has held most work back for so long, with no break of a third of that. */
    private static final long BOTTLENECK_AFTER = Duration.ofMinutes(3).toNanos();

    private final Learner learner;
    private final QuotaPace startsPace;
    private final QuotaPace costPace;
    private long forgetAt = AT_ONCE;
    private long shutUntil;
    private long lastStartAt;
    private long heldBackAt;
    private long bottleneckSince = NEVER;
    private @Nullable LearnedLimit told;

    AdaptiveLimiter(@Nullable LearnedLimit first, IntSupplier ceiling, Timers timers) {
        // Seeded by the clock, so that processes differ and a run on virtual time repeats.
        long calendar = timers.calendarAtOrigin();
        LearnedLimit guess = first != null ? first : LearnedLimit.of(Learner.INITIAL_WINDOW);
        learner = new Learner(
                guess.concurrency(),
                guess.startsPerSecond(),
                ceiling,
                seconds(calendar),
                new SplittableRandom(calendar + timers.now()));
        startsPace = new QuotaPace(learner);
        costPace = new QuotaPace(learner);
    }

    int slots() {
        return learner.slots();
    }

    LearnedLimit snapshot() {
        OptionalDouble rate = learner.startsPerSecond();
        return rate.isPresent() ? LearnedLimit.of(slots(), rate.getAsDouble()) : LearnedLimit.of(slots());
    }

    /** The limit, if it has changed noticeably since this was last asked. */
    @Nullable
    LearnedLimit takeChange() {
        LearnedLimit now = snapshot();
        double rate = now.startsPerSecond().orElse(0);
        if (told != null
                && told.concurrency() == now.concurrency()
                && Math.abs(rate - told.startsPerSecond().orElse(0)) <= NOTICEABLE * rate) {
            return null;
        }
        told = now;
        return now;
    }

    /**
     * The task to start in place of the first. A refusal is tested with the task that was refused least often, which is least
     * likely to be at fault itself. More slots are tried with a task that is safe to repeat.
     */
    ScheduledTask<?> chooseProbe(ScheduledTask<?> first, TaskQueue queue) {
        boolean isSuspect = first.throttledRetries > 0 && learner.wantsFreshTask();
        boolean isAtRisk = !first.options.isIdempotent()
                && (learner.wantsFreshTask() || learner.wouldProbe(first.demand.weight()));
        int skipped = learner.tasksToSkip();
        if (!isSuspect && !isAtRisk && skipped == 0) {
            return first;
        }
        List<ScheduledTask<?>> alike = queue.first(skipped + (isSuspect ? CANDIDATES : CANDIDATES_TO_REPEAT)).stream()
                .filter(task -> TaskQueue.priorityOf(task) == TaskQueue.priorityOf(first))
                .filter(task -> task.demand.equals(first.demand) && task.route.others.equals(first.route.others))
                .collect(Collectors.toCollection(ArrayList::new));
        Collections.rotate(alike, -Math.min(skipped, alike.size() - 1));
        return Collections.min(alike, BEST_PROBE);
    }

    /** Call at each start. Returns what was learned and why, once that has kept most tasks waiting for minutes. */
    @Nullable
    String bottleneck(boolean mostTasksWait, long now) {
        boolean isOne = mostTasksWait && now - heldBackAt < BOTTLENECK_AFTER / 3;
        bottleneckSince = isOne ? Math.min(bottleneckSince, now) : NEVER;
        String reason = now - bottleneckSince >= BOTTLENECK_AFTER ? learner.reason() : null;
        return reason == null ? null : snapshot() + ", because " + reason;
    }

    /** Notes a quota, and returns whether the learned rate takes its place. */
    boolean takeAsRate(Quota quota, Limits.Permit reporter, long now) {
        return paceOf(quota)
                .takeAsRate(quota, requireNonNull(reporter.sample), reporter.demand.amount(quota), seconds(now));
    }

    /** The time to leave after the last start, so that what is left of a quota lasts. */
    long quotaGap(Quota quota, long amount, long left, long resetIn) {
        return nanos(paceOf(quota).gap(amount, left, seconds(resetIn)));
    }

    private QuotaPace paceOf(Quota quota) {
        return quota.countsCost() ? costPace : startsPace;
    }

    @Override
    public long opensAt(Demand demand, long now) {
        return nanos(learner.opensAt((int) demand.starts(), demand.weight()));
    }

    @Override
    public long request(Demand demand, long now) {
        learner.onRequest((int) demand.starts(), demand.weight(), seconds(now));
        long time = opensAt(demand, now);
        if (demand.starts() == 1) {
            shutUntil = time > now ? time : Math.min(shutUntil, now);
        }
        return time;
    }

    @Override
    public WaitReason reason() {
        return WaitReason.LEARNED_LIMIT;
    }

    /** It holds work back nearly all the time, and has an event of its own. */
    @Override
    public long holdsBackUntil(@Nullable Demand next, long now) {
        return AT_ONCE;
    }

    @Override
    public void onStart(Limits.Permit permit, long now) {
        // Where another limit has held the start up for longer, that one is the bottleneck.
        heldBackAt = now - shutUntil < shutUntil - lastStartAt ? now : heldBackAt;
        lastStartAt = now;
        permit.sample = learner.start((int) permit.demand.weight(), seconds(now));
    }

    @Override
    public void onFeedback(Limits.Permit permit, FailurePolicy.Feedback feedback, long now) {
        Sample sample = requireNonNull(permit.sample);
        if (feedback.verdict() == Verdict.SUCCESS) {
            learner.onSuccess(sample, seconds(now));
        } else if (feedback.verdict() == Verdict.THROTTLED) {
            double pause = seconds(Timers.nanos(feedback.pause()));
            learner.onRefusal(
                    sample, new Learner.Refusal(pause, feedback.throttledBefore(), feedback.endsTask()), seconds(now));
        } else if (feedback.isTimeout()) {
            learner.onTimeout(sample, seconds(now));
        }
    }

    @Override
    public void onSlotsFreed(Limits.Permit permit, long now) {
        learner.freeSlots(requireNonNull(permit.sample), seconds(now));
    }

    @Override
    public void onEnd(Limits.Permit permit, long now) {
        forgetAt = Timers.plus(now, MEMORY);
    }

    @Override
    public long bindsUntil() {
        return AT_ONCE;
    }

    @Override
    public long expiresAt() {
        return forgetAt;
    }

    private static double seconds(long nanos) {
        return nanos / 1e9;
    }

    /** Rounds up, so that the time has really come when its timer fires. Infinity becomes never. */
    private static long nanos(double seconds) {
        return Math.max(0, (long) Math.ceil(seconds * 1e9));
    }
}
