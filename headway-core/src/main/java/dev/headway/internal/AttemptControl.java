package dev.headway.internal;

import dev.headway.task.FailureClassifier;
import dev.headway.task.Task;
import dev.headway.task.TaskContext;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** What Headway's own adapters may ask of an attempt. Every {@link TaskContext} is one. Call these before its work ends. */
public interface AttemptControl extends TaskContext {
    /** A thread's wait for a task. */
    interface Wait extends AutoCloseable {
        @Override
        void close();
    }

    static AttemptControl of(TaskContext context) {
        return (AttemptControl) context;
    }

    /** The task of this attempt. */
    Task<?> task();

    /** Whether its work is a blocking function, as opposed to a stage. */
    boolean isBlocking();

    /** Whether its scheduler learns its limits. */
    boolean isAdaptive();

    /** Whether its scheduler takes no more tasks. */
    boolean isShutDown();

    /**
     * However this attempt fails, it is the task's last: its work may have taken effect, or was retried further in. Returns
     * what takes this one call back.
     */
    Runnable forbidRetry();

    /** Part of its work has taken effect and is not safe to repeat, even if the rest fails as a bad request. */
    void noteEffect();

    /**
     * Explains this attempt's failure, where the task's own classifier does not. It also marks the failure as a server's answer,
     * so that a refusal is waited out under any scheduler. Null takes it back.
     */
    void classifyWith(@Nullable FailureClassifier classifier);

    /** If this attempt fails, it is judged as if by this, which conditions get too. The task still ends with what was thrown. */
    void judgeAs(Throwable failure);

    /** If this attempt is throttled, only its {@linkplain Partitioned partition} is paused and learns from that. */
    void blamePartition();

    /** Whether the task would be retried if this attempt failed now with this. It asks the user's conditions. */
    boolean wouldRetry(Throwable failure);

    /** For its thread, which is about to wait for a task. Throws {@code IllegalStateException} if that could never end. */
    Wait beginWait(Task<?> awaited);

    /** Sets the one action that runs before the task's future completes. It may run twice, and must not throw. */
    void beforeTaskCompletes(Runnable cleanup);

    /** Keeps the slots until the stage completes, even if the task ends before, as with a body that is still being read. */
    default void holdSlotsUntil(CompletionStage<?> stage) {
        holdSlotsUntil(stage, () -> {});
    }

    /** The action runs if the work ends before that and is no longer wanted, so that nobody gets the body. It must not throw. */
    void holdSlotsUntil(CompletionStage<?> stage, Runnable ifDropped);

    /** Whether it has timed out, and its task is or may yet be tried again. A later {@link #forbidRetry} comes too late. */
    boolean isSuperseded();

    /**
     * If this attempt succeeds, drops its value and queues the task again under these keys, as for a redirect. That uses up no
     * retry, and the next call of the function has the same attempt number.
     */
    void continueUnder(String... keys);
}
