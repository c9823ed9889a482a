package dev.headway.engine;

import dev.headway.internal.WaitTimeoutException;
import dev.headway.limit.BreakerOpenException;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The exceptions that the engine makes, and the log for those that have no future to go to. */
public final class Failures {
    private Failures() {}

    static TimeoutException timeout(ScheduledTask<?> task, String setting, Duration length, @Nullable Throwable cause) {
        TimeoutException timeout = new TimeoutException(exceeded(task, setting, length));
        if (cause != null) {
            timeout.initCause(cause);
        }
        return timeout;
    }

    /** For a task that is still queued for its first start. Under the lock. */
    static TimeoutException waitTimeout(ScheduledTask<?> task, KeyState key, String setting, Duration length) {
        return new WaitTimeoutException(
                exceeded(task, setting, length),
                WaitReasons.isOverAKeysLimit(task, key),
                task.engine.waitReasons.timeUntilAllowed(task, key).orElse(null));
    }

    private static String exceeded(ScheduledTask<?> task, String setting, Duration length) {
        return task.describe() + " exceeded its " + setting + " of " + text(length);
    }

    /** Such as {@code 1m30s}. */
    static String text(Duration length) {
        return length.toString().substring("PT".length()).toLowerCase(Locale.ROOT);
    }

    static IllegalArgumentException misfit(ScheduledTask<?> task, String need, String setting, long limit) {
        return new IllegalArgumentException("a task with " + need + " could never start: " + setting
                + " of scheduler \"" + task.engine.name() + "\" is " + limit);
    }

    static RejectedExecutionException rejection(ScheduledTask<?> task, String reason) {
        return new RejectedExecutionException(refused(task, reason));
    }

    static String refused(ScheduledTask<?> task, String reason) {
        return task.describe() + " was refused: " + reason;
    }

    static BreakerOpenException breakerOpen(
            ScheduledTask<?> task, String owner, Throwable lastFailure, @Nullable Duration retryAfter) {
        return new BreakerOpenException(refused(task, "the breaker of " + owner + " is open"), lastFailure, retryAfter);
    }

    /** The refusal of a retry, with the failure that called for it. */
    static RuntimeException after(Throwable failure, RuntimeException refusal) {
        if (refusal.getCause() != failure) {
            refusal.addSuppressed(failure);
        }
        return refusal;
    }

    static CancellationException cancellation(ScheduledTask<?> task) {
        return new Cancelled(task);
    }

    public static void log(String message, @Nullable Throwable thrown) {
        log(System.Logger.Level.WARNING, message, thrown);
    }

    public static void log(System.Logger.Level level, String message, @Nullable Throwable thrown) {
        try {
            System.getLogger("dev.headway").log(level, message, thrown);
        } catch (Throwable loggerFailure) {
            // A log handler is user code too, and there is nowhere left to report its failure.
        }
    }

    /** A refusal that a smaller cost would avoid. */
    static final class TooCostly extends RejectedExecutionException {
        private static final long serialVersionUID = 1L;

        final transient ScheduledTask<?> task;

        TooCostly(ScheduledTask<?> task, String reason) {
            super(refused(task, reason));
            this.task = task;
        }
    }

    /** Has no stack trace and builds its message late: either would cost more than the rest of cancelling. */
    private static final class Cancelled extends CancellationException {
        private static final long serialVersionUID = 1L;

        // Not the task itself, which the scheduler would then keep along with its first failure.
        private final long id;
        private final @Nullable String taskName;
        private final String schedulerName;

        Cancelled(ScheduledTask<?> task) {
            id = task.id();
            taskName = task.options.name().orElse(null);
            schedulerName = task.engine.name();
        }

        @Override
        public String getMessage() {
            return ScheduledTask.describe(id, taskName, schedulerName) + " was cancelled";
        }

        @Override
        @SuppressWarnings("UnsynchronizedOverridesSynchronized") // It touches nothing.
        public Throwable fillInStackTrace() {
            return this;
        }
    }
}
