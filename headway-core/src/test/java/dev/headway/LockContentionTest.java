package dev.headway;

import static dev.headway.task.TaskOptions.options;
import static dev.headway.testing.Await.await;
import static dev.headway.testing.Await.awaitUntil;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.headway.testing.Background;
import dev.headway.testing.Gate;
import dev.headway.testing.SchedulerFixture;
import dev.headway.time.TimeSource;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LockContentionTest extends SchedulerFixture {
    private final Gate insideTheLock = new Gate();
    private Runnable onSchedule = insideTheLock::passIgnoringInterrupts;

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void threadsThatWaitForTheLockLeaveTheProcessorsToItsHolder(boolean interrupted) throws Exception {
        var scheduler = scheduler(1, builder -> builder.timeSource(new StallingTime()));
        var holder = Background.run(() -> scheduler.add(endless("A"), options().withTimeout(ms(100))));
        insideTheLock.awaitArrival();
        var arriving = new CountDownLatch(16);
        Callable<Boolean> waitForTheLock = () -> {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
            arriving.countDown();
            scheduler.pause();
            return Thread.interrupted();
        };
        var waiters =
                Stream.generate(() -> Background.call(waitForTheLock)).limit(16).toList();

        try {
            await(arriving);
            for (var waiter : waiters) {
                awaitUntil("it sleeps", () -> waiter.thread().getState() == Thread.State.TIMED_WAITING);
            }
            assertThat(waiters).noneMatch(waiter -> waiter.result().isDone());
        } finally {
            insideTheLock.open();
        }
        await(holder.result());
        for (var waiter : waiters) {
            assertThat(await(waiter.result())).as("still interrupted").isEqualTo(interrupted);
        }
    }

    @Test
    void aClockThatCallsItsSchedulerGetsAnErrorAndNoDeadlock() {
        var scheduler = scheduler(1, builder -> builder.timeSource(new StallingTime()));
        onSchedule = scheduler::stats;

        assertThatIllegalStateException()
                .isThrownBy(() -> scheduler.add(endless("A"), options().withTimeout(ms(100))))
                .withMessageContaining("a TimeSource must not call its scheduler");
        assertThat(scheduler.stats().added()).isOne();
        onSchedule = () -> {};
    }

    /** Alarms are set under the lock, so this stands for a holder that has lost its processor. */
    private final class StallingTime implements TimeSource {
        @Override
        public long nanoTime() {
            return time.nanoTime();
        }

        @Override
        public Alarm schedule(long delayNanos, Runnable action) {
            onSchedule.run();
            return time.schedule(delayNanos, action);
        }

        @Override
        public void execute(Runnable dueWork) {
            dueWork.run();
        }
    }
}
