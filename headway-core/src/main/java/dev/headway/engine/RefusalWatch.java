package dev.headway.engine;

import static dev.headway.engine.Timers.NEVER;
import static java.util.Objects.requireNonNull;

import dev.headway.task.Verdict;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Notices when the other side does nothing but refuse: it warns after a minute, and gives up later. Used under the lock. */
final class RefusalWatch {
    private static final Duration WARN_AFTER = Duration.ofMinutes(1);

    /** The refusals since the last real answer. */
    private static final class Streak {
        final Timers.Timer warning;
        long refusals;
        long length;

        /** The last refusal, or the end of the pause that one asked for. */
        long countsFrom = NEVER;

        @Nullable
        Throwable lastRefusal;

        Streak(Timers.Timer warning) {
            this.warning = warning;
        }
    }

    private final Engine engine;
    private final Timers timers;
    private final Duration giveUpAfter;
    private final Map<Limits, Streak> streaks = new HashMap<>();

    RefusalWatch(Engine engine, Duration giveUpAfter) {
        this.engine = engine;
        this.timers = engine.timers;
        this.giveUpAfter = giveUpAfter;
    }

    /** Returns the tasks to give up on, which is nearly always none. */
    List<ScheduledTask<?>> onFeedback(KeyState key, FailurePolicy.Feedback feedback) {
        // One learned limit means one server, whatever the keys.
        boolean isForAll = engine.admission.overall.adaptive() != null;
        Limits limits = isForAll ? engine.admission.overall : key.limits;
        if (feedback.verdict() != Verdict.THROTTLED) {
            // A server that fails is no more use than one that refuses.
            if (feedback.verdict() != Verdict.SERVER_FAILED) {
                reset(limits);
            }
            return List.of();
        }
        String subject = "Scheduler \"" + engine.name() + "\""
                + (isForAll || key.name == null ? "" : ", " + key.describe() + ",");
        Streak streak = streaks.computeIfAbsent(
                limits, unused -> new Streak(timers.start(WARN_AFTER, () -> warn(limits, subject))));
        streak.refusals++;
        streak.lastRefusal = feedback.failure();

        // One long gap, in which nobody asked, is no proof that the other side refused all along.
        long limit = Timers.nanos(giveUpAfter);
        streak.length += Math.max(0, Math.min(timers.now() - streak.countsFrom, limit / 2 + 1));
        long pauseEnd = timers.after(feedback.pause());
        streak.countsFrom = streak.countsFrom == NEVER ? pauseEnd : Math.max(streak.countsFrom, pauseEnd);
        if (streak.length < limit) {
            return List.of();
        }
        reset(limits);
        log(
                subject + " has had nothing but refusals for " + Failures.text(giveUpAfter)
                        + ", and fails the tasks that wait",
                streak);
        return isForAll ? engine.tasks.openTasks() : engine.keys().tasksOf(key);
    }

    void reset(Limits limits) {
        Streak streak = streaks.isEmpty() ? null : streaks.remove(limits);
        if (streak != null) {
            timers.cancel(streak.warning);
        }
    }

    /** One refusal, followed by attempts that are merely slow, is no streak. */
    private void warn(Limits limits, String subject) {
        Streak streak = requireNonNull(streaks.get(limits));
        if (streak.refusals > 1 || streak.countsFrom > timers.now()) {
            log(
                    subject + " has had nothing but refusals for a minute. Its waiting tasks fail after "
                            + Failures.text(giveUpAfter)
                            + " of that (giveUpAfter), not counting pauses that the server asks for",
                    streak);
        } else {
            timers.set(streak.warning, timers.after(WARN_AFTER));
        }
    }

    private void log(String message, Streak streak) {
        Throwable lastRefusal = streak.lastRefusal;
        engine.afterUnlock(() -> Failures.log(message, lastRefusal));
    }
}
