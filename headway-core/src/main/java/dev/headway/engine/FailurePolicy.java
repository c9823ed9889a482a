package dev.headway.engine;

import static java.util.Objects.requireNonNullElse;

import dev.headway.internal.Causes;
import dev.headway.limit.Breaker;
import dev.headway.limit.BreakerOpenException;
import dev.headway.task.Retry;
import dev.headway.task.RetryAfterException;
import dev.headway.task.TaskOptions;
import dev.headway.task.Verdict;
import dev.headway.time.TimeSource;
import dev.headway.time.VirtualTime;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Gives each failed attempt its one {@link Verdict}, and says whether the task is retried. It asks the user's classifier and
 * predicates, so it runs before the lock is taken.
 */
final class FailurePolicy {
    /** Enough to outlast a learned limit's search and a server's longest usual window. */
    private static final int THROTTLED_RETRIES = 20;

    /** Spreads out the throttled retries that the user did not ask for, where no learned limit and no pause does. */
    private static final Retry BACK_OFF = Retry.exponential(0, Duration.ofMillis(250), Duration.ofMinutes(1));

    /** A learned limit spreads them out. But the server may be refusing just this one task, so others go first. */
    private static final Retry BACK_OFF_WHILE_LEARNING =
            Retry.exponential(0, Duration.ofMillis(100), Duration.ofSeconds(15));

    /** What a task without a retry has. Unlike {@link Retry#none}, it leaves throttled retries to the scheduler. */
    private static final Retry UNSET = Retry.fixed(0, Duration.ZERO);

    /**
     * What limiters learn from an attempt.
     *
     * @param pause how long the other side asked to be left alone, or zero
     * @param throttledBefore how many earlier attempts of the same task were throttled
     * @param endsTask whether the failure is final
     */
    record Feedback(
            Verdict verdict,
            @Nullable Throwable failure,
            Duration pause,
            boolean isTimeout,
            boolean failsBreaker,
            boolean failsKeyBreaker,
            int throttledBefore,
            boolean endsTask) {
        static final Feedback SUCCESS = plain(Verdict.SUCCESS, null, Duration.ZERO);

        static Feedback plain(Verdict verdict, @Nullable Throwable failure, Duration pause) {
            return new Feedback(verdict, failure, pause, false, false, false, 0, false);
        }
    }

    /**
     * What follows from a failed attempt.
     *
     * @param failure what the task ends with, unless it is retried
     * @param retryDelay null if it is not
     */
    record Decision(
            Feedback feedback, Throwable failure, @Nullable Duration retryDelay, boolean isThrottledRetry) {}

    private final Config config;
    private final TimeSource timeSource;

    FailurePolicy(Config config, TimeSource timeSource) {
        this.config = config;
        this.timeSource = timeSource;
    }

    /** For work that has ended with a failure. */
    Decision onFailure(Attempt attempt, Throwable thrown) {
        Throwable failure = requireNonNullElse(attempt.judgedAs, thrown);
        Decision decision = attempt.abandoned ? onLate(failure) : decide(attempt, failure, false);
        return decision.failure() != attempt.judgedAs
                ? decision
                : new Decision(
                        decision.feedback(),
                        Causes.unwrapCompletion(thrown),
                        decision.retryDelay(),
                        decision.isThrottledRetry());
    }

    /** For an attempt that has failed by itself, or has met its own timeout. */
    Decision decide(Attempt attempt, Throwable thrown, boolean isTimeout) {
        Throwable failure = Causes.unwrapCompletion(thrown);
        Verdict verdict = plainVerdict(attempt.task(), failure, isTimeout);
        try {
            if (verdict == null) {
                verdict = classify(attempt, Causes.unwrap(failure));
            }
            return decide(attempt, failure, verdict, isTimeout);
        } catch (Throwable fromUserCode) {
            Throwable fault = Causes.unwrapCompletion(fromUserCode);
            if (fault != failure) {
                fault.addSuppressed(failure);
            }
            verdict = requireNonNullElse(verdict, Verdict.INCONCLUSIVE);
            return new Decision(feedback(attempt.task(), verdict, failure, isTimeout, true), fault, null, false);
        }
    }

    /** For an attempt whose result no longer counts, but which may still say to slow down. It asks no user code. */
    private static Decision onLate(Throwable thrown) {
        Throwable failure = Causes.unwrapCompletion(thrown);
        Verdict verdict = Causes.throttling(failure) == null ? Verdict.INCONCLUSIVE : Verdict.THROTTLED;
        return new Decision(Feedback.plain(verdict, failure, pauseAskedBy(failure)), failure, null, false);
    }

    /**
     * For a task that has failed for good. An exception that nothing explains counts too, since without a classifier that is how
     * a bad request looks. But only a classifier can say so of work that is not safe to repeat.
     */
    static boolean mayBeBadRequest(Attempt last, Throwable failure) {
        Throwable cause = Causes.unwrap(failure);
        if (last.hasTakenEffect
                || cause instanceof TimeoutException
                || cause instanceof BreakerOpenException
                || plainVerdict(last.task(), failure, false) != null) {
            return false;
        }
        try {
            Verdict verdict = classify(last, cause);
            TaskOptions options = last.task().options;
            if (verdict != null || last.isLast() || !options.isIdempotent() || !(cause instanceof Exception)) {
                return verdict == Verdict.BAD_REQUEST;
            }
            return options.retry().condition().equals(UNSET.condition())
                    ? Causes.chain(cause).noneMatch(FailurePolicy::isLostConnection)
                    : !options.retry().condition().test(cause);
        } catch (Throwable fromUserCode) {
            return false;
        }
    }

    private static boolean isLostConnection(Throwable failure) {
        return failure instanceof SocketException
                || failure instanceof UnknownHostException
                || failure instanceof InterruptedIOException;
    }

    static Duration pauseAskedBy(Throwable failure) {
        return Causes.throttling(failure) instanceof RetryAfterException pause ? pause.delay() : Duration.ZERO;
    }

    private static @Nullable Verdict plainVerdict(ScheduledTask<?> task, Throwable failure, boolean isTimeout) {
        if (task.kind == Work.Kind.STARTED || Causes.unwrap(failure) instanceof CancellationException) {
            return Verdict.INCONCLUSIVE;
        }
        if (isTimeout) {
            return Verdict.SERVER_FAILED;
        }
        return Causes.throttling(failure) != null ? Verdict.THROTTLED : null;
    }

    private static @Nullable Verdict classify(Attempt attempt, Throwable cause) {
        Verdict verdict = attempt.task()
                .options
                .classifier()
                .flatMap(rule -> rule.verdictOn(cause))
                .or(() -> Optional.ofNullable(attempt.classifier()).flatMap(rule -> rule.verdictOn(cause)))
                .orElse(null);
        if (verdict == Verdict.SUCCESS) {
            throw new IllegalStateException("a FailureClassifier called a failure a success");
        }
        return verdict;
    }

    /** With no verdict so far, the retry's condition gives it. */
    private Decision decide(Attempt attempt, Throwable failure, @Nullable Verdict known, boolean isTimeout) {
        ScheduledTask<?> task = attempt.task();
        Throwable cause = Causes.unwrap(failure);
        Retry retry = task.options.hasRetry() ? task.options.retry() : UNSET;
        boolean isThrottledRetry =
                known == Verdict.THROTTLED && task.throttledRetries < throttledRetriesOf(retry, attempt);
        int number = isThrottledRetry
                ? task.throttledRetries + 1
                : Math.max(1, attempt.attempt() - task.throttledRetries - task.route.probes);
        boolean mayRetry = (isThrottledRetry || number <= retry.retries())
                && known != Verdict.INCONCLUSIVE
                && isSafeToRepeat(attempt, cause);

        // The condition is asked only if its answer changes anything.
        boolean matters = mayRetry || (known == null && hasBreaker(task));
        boolean hasCondition = !retry.condition().equals(UNSET.condition());
        boolean accepted = !matters || (hasCondition ? retry.condition().test(cause) : isWorthARetry(known, cause));

        Verdict verdict = known != null ? known : unexplained(accepted, cause);
        Feedback feedback = feedback(task, verdict, failure, isTimeout, !mayRetry || !accepted);
        if (!mayRetry || !accepted) {
            return new Decision(feedback, failure, null, false);
        }
        Retry backOff = isThrottledRetry ? throttledBackOff(attempt, retry, number, feedback) : retry;
        // In a pool, the pause holds back only the member that asked for it.
        Duration pause = task.options.anyKey().isEmpty() ? feedback.pause() : Duration.ZERO;
        Duration delay = Collections.max(List.of(delayAfter(number, backOff, task), pause));
        return new Decision(feedback, failure, delay, isThrottledRetry);
    }

    private static Retry throttledBackOff(Attempt attempt, Retry retry, int number, Feedback feedback) {
        if (attempt.isAdaptive()) {
            boolean hasOtherMembers = number < attempt.task().options.anyKey().size();
            return retry.firstDelay().isZero() && !hasOtherMembers ? BACK_OFF_WHILE_LEARNING : retry;
        }
        boolean isUnasked = number > retry.retries() && retry.throttledRetries().isEmpty();
        return isUnasked && feedback.pause().isZero() ? BACK_OFF : retry;
    }

    private static boolean isWorthARetry(@Nullable Verdict verdict, Throwable cause) {
        return verdict != Verdict.BAD_REQUEST && cause instanceof Exception;
    }

    private static Verdict unexplained(boolean isWorthARetry, Throwable cause) {
        if (isWorthARetry) {
            return Verdict.SERVER_FAILED;
        }
        // An Error is our own trouble, and no sign that the other side is alive.
        return cause instanceof Exception ? Verdict.BAD_REQUEST : Verdict.INCONCLUSIVE;
    }

    private static boolean isSafeToRepeat(Attempt attempt, Throwable cause) {
        TaskOptions options = attempt.task().options;
        if (attempt.isLast()) {
            return false;
        }
        return options.isIdempotent()
                || options.classifier()
                        .map(rule -> rule.hadNoEffect(cause))
                        .orElseGet(() -> Causes.throttling(cause) != null);
    }

    private static int throttledRetriesOf(Retry retry, Attempt attempt) {
        return retry.throttledRetries()
                .orElse(attempt.isAdaptive() || attempt.classifier() != null ? THROTTLED_RETRIES : 0);
    }

    /** On virtual time the jitter follows from the task and the clock, so that a run repeats exactly. */
    private Duration delayAfter(int number, Retry retry, ScheduledTask<?> task) {
        if (retry.jitter() == 0 || !(timeSource instanceof VirtualTime)) {
            return retry.delayAfter(number);
        }
        long seed = new SplittableRandom(task.id()).nextLong() + timeSource.nanoTime() + number;
        long nanos = retry.withJitter(0).delayAfter(number).toNanos();
        long cut = (long) (nanos * retry.jitter() * new SplittableRandom(seed).nextDouble());
        return Duration.ofNanos(Math.max(0, nanos - cut));
    }

    private Feedback feedback(
            ScheduledTask<?> task, Verdict verdict, Throwable failure, boolean isTimeout, boolean endsTask) {
        return new Feedback(
                verdict,
                failure,
                pauseAskedBy(failure),
                isTimeout || (verdict == Verdict.SERVER_FAILED && Causes.unwrap(failure) instanceof TimeoutException),
                fails(config.breaker(), verdict, failure),
                fails(keyBreaker(task), verdict, failure),
                task.throttledRetries,
                endsTask);
    }

    private static boolean fails(@Nullable Breaker breaker, Verdict verdict, Throwable failure) {
        if (breaker == null || verdict == Verdict.THROTTLED || verdict == Verdict.INCONCLUSIVE) {
            return false;
        }
        try {
            return breaker.condition()
                    .map(rule -> rule.test(Causes.unwrap(failure)))
                    .orElse(verdict == Verdict.SERVER_FAILED);
        } catch (Throwable thrown) {
            Failures.log("The condition of a breaker threw", thrown);
            return true;
        }
    }

    private boolean hasBreaker(ScheduledTask<?> task) {
        return config.breaker() != null || keyBreaker(task) != null;
    }

    private @Nullable Breaker keyBreaker(ScheduledTask<?> task) {
        return !task.options.keys().isEmpty() || !task.options.anyKey().isEmpty() ? config.breakerPerKey() : null;
    }
}
