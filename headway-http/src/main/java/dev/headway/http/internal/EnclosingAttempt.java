package dev.headway.http.internal;

import static java.util.Objects.requireNonNull;

import dev.headway.internal.AttemptControl;
import dev.headway.task.FailureClassifier;
import dev.headway.task.TaskContext;
import dev.headway.task.Verdict;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An attempt of the user's that makes requests. A retry would repeat them all, so this forbids it once that is unsafe, unless
 * the task is declared idempotent.
 */
final class EnclosingAttempt {
    /** What an attempt's earlier requests have shown. It must not refer to the attempt, which is its weak key. */
    private static final class History {
        volatile boolean hasTakenEffect;

        /** Whether the latest failure was judged by a call, which knew the method, and has not been judged again. */
        final AtomicBoolean isJudged = new AtomicBoolean();
    }

    private static final Map<TaskContext, History> HISTORIES = Collections.synchronizedMap(new WeakHashMap<>());

    private final AttemptControl attempt;

    private EnclosingAttempt(AttemptControl attempt) {
        this.attempt = attempt;
    }

    static EnclosingAttempt of(TaskContext attempt) {
        return new EnclosingAttempt(AttemptControl.of(requireNonNull(attempt, "attempt")));
    }

    /** For a call that has begun to retry, since only one layer may. Returns what allows a retry again. */
    Runnable onInnerRetry() {
        return attempt.forbidRetry();
    }

    /** Returns what allows a retry again, for when the outcome is known. */
    Runnable onUnsafeRequest() {
        return isDeclaredIdempotent() ? () -> {} : attempt.forbidRetry();
    }

    /** Whether it is too late to forbid a retry that would repeat an unsafe request. */
    boolean wouldBeRepeated() {
        return attempt.isSuperseded() && !isDeclaredIdempotent();
    }

    /** The task's own exceptions are still retried as the user asked. Those of a later request are not. */
    void onEffect() {
        history().hasTakenEffect = true;
        if (!isDeclaredIdempotent()) {
            attempt.noteEffect();
        }
        if (!attempt.task().options().isIdempotent()) {
            attempt.forbidRetry();
        }
    }

    void onCallSucceeded() {
        Optional.ofNullable(HISTORIES.get(attempt)).ifPresent(history -> history.isJudged.set(false));
    }

    void onCallFailed(boolean isFinal) {
        history().isJudged.set(true);
        onFailure(HttpFailures.PLAIN, isFinal);
    }

    /** For a response that the task's own client has received. */
    ResponseVerdict onResponse(
            ResponseRules rules,
            int status,
            Function<String, ? extends @Nullable List<String>> lookUp,
            String body,
            boolean isIdempotent) {
        HeaderValues headers = new HeaderValues(requireNonNull(lookUp, "headers"));
        Instant now = Instant.now();
        rules.quotas(status, headers, now).forEach(attempt::reportQuota);
        ResponseVerdict verdict = rules.verdictOn(status, headers, body, attempt.isAdaptive(), now);
        if (verdict.isSuccess()) {
            attempt.classifyWith(null);
            return verdict;
        }
        // The task throws an exception of its own or of its client's, which stands for this response.
        onFailure(failure -> Optional.of(verdict.verdict()), verdict.isFinal());
        forbidRetryUnless(isIdempotent || verdict.hadNoEffect() || verdict.verdict() == Verdict.BAD_REQUEST);
        return verdict;
    }

    void onNoResponse(Throwable failure, boolean isIdempotent) {
        onFailure(HttpFailures.PLAIN, false);
        forbidRetryUnless(isIdempotent || HttpFailures.wasNeverSent(failure));
    }

    private void onFailure(FailureClassifier classifier, boolean isFinal) {
        attempt.classifyWith(classifier);
        if (isFinal || (history().hasTakenEffect && !isDeclaredIdempotent())) {
            attempt.forbidRetry();
        }
    }

    private void forbidRetryUnless(boolean isSafe) {
        boolean isJudged = history().isJudged.getAndSet(false);
        if (!isSafe && !isJudged && !isDeclaredIdempotent() && !isForIdempotentRequest()) {
            attempt.forbidRetry();
        }
    }

    private boolean isForIdempotentRequest() {
        return hasOptionsForRequest() && attempt.task().options().isIdempotent();
    }

    boolean hasOptionsForRequest() {
        return attempt.task().options().classifier().orElse(null) instanceof HttpFailures;
    }

    private boolean isDeclaredIdempotent() {
        return HttpPolicy.isDeclaredIdempotent(attempt.task().options());
    }

    private History history() {
        return HISTORIES.computeIfAbsent(attempt, unused -> new History());
    }
}
