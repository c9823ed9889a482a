package dev.headway;

import static dev.headway.task.TaskOptions.options;
import static dev.headway.testing.Await.await;
import static dev.headway.testing.Await.awaitFailure;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headway.testing.Background;
import dev.headway.testing.Gate;
import dev.headway.testing.SchedulerFixture;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class CallTest extends SchedulerFixture {
    private final Scheduler scheduler = scheduler(1);
    private final Gate gate = new Gate();

    @Test
    void waitsItsTurnAndRunsOnTheCallersThread() throws Exception {
        scheduler.add(work("first", 100));
        var caller = Background.call(() -> scheduler.call(Thread::currentThread));
        caller.awaitBlocked();
        assertLoad(scheduler, 1, 1);

        advanceTo(100);
        assertThat(await(caller.result())).isSameAs(caller.thread());
    }

    @Test
    void holdsASlotWhileItRuns() throws Exception {
        assertThat(scheduler.call(() -> scheduler.stats().running())).isEqualTo(1);
        assertLoad(scheduler, 0, 0);
    }

    @Test
    void runsEveryAttemptOnTheCallersThreadAndThrowsTheFailureItself() {
        var onRealTime = checked(new Scheduler(1));
        var threads = new ConcurrentLinkedQueue<Thread>();
        var failure = new IOException("checked");
        Callable<String> fails = () -> {
            threads.add(Thread.currentThread());
            throw failure;
        };

        assertThatThrownBy(() -> onRealTime.call(fails, retrying(2, 1))).isSameAs(failure);
        assertThat(threads).hasSize(3).containsOnly(Thread.currentThread());
    }

    @Test
    void throwsAnErrorItself() {
        var error = new LinkageError("error");

        assertThatThrownBy(() -> scheduler.call(() -> {
                    throw error;
                }))
                .isSameAs(error);
    }

    @Test
    void throwsWhenRefused() {
        scheduler.shutdown();

        assertThatThrownBy(() -> scheduler.call(() -> "never")).isInstanceOf(RejectedExecutionException.class);
    }

    @Test
    void interruptingTheWaitingCallerCancelsTheTask() throws Exception {
        scheduler.add(work("first", 100));
        var caller = Background.call(() -> scheduler.call(() -> starts.add("never")));
        caller.awaitBlocked();

        caller.thread().interrupt();
        assertThat(awaitFailure(caller.result())).isInstanceOf(InterruptedException.class);
        assertThat(scheduler.stats().cancelled()).isEqualTo(1);
        advanceTo(100);
        assertThat(starts).containsExactly("first@0");
    }

    @Test
    void cancellingTheWaitingTaskWakesTheCaller() throws Exception {
        scheduler.pause();
        var caller = Background.call(() -> scheduler.call(() -> "never"));
        caller.awaitBlocked();

        scheduler.cancelWaiting();
        assertThat(awaitFailure(caller.result())).isInstanceOf(CancellationException.class);
    }

    @Test
    void timeoutInterruptsTheFunction() throws Exception {
        var caller = Background.call(() -> scheduler.call(gate::pass, options().withTimeout(ms(100))));
        gate.awaitArrival();

        advanceTo(100);
        assertThat(awaitFailure(caller.result())).isInstanceOf(TimeoutException.class);
    }

    @Test
    void timeoutThrowsOnlyOnceTheFunctionReturnsAndLeavesNoInterrupt() throws Exception {
        var caller = Background.call(() -> {
            assertThatThrownBy(() -> scheduler.call(
                            gate::passIgnoringInterrupts, options().withTimeout(ms(100))))
                    .isInstanceOf(TimeoutException.class);
            return Thread.interrupted();
        });
        gate.awaitArrival();

        advanceTo(100);
        assertThat(caller.result()).isNotDone();
        assertLoad(scheduler, 1, 0);
        gate.open();
        assertThat(await(caller.result())).as("still interrupted").isFalse();
    }

    @Test
    void attemptThatTimedOutIsRetriedOnTheCallersThread() throws Exception {
        var attempts = new AtomicInteger();
        var caller = Background.call(() -> scheduler.call(
                () -> attempts.incrementAndGet() == 1 ? gate.pass() : "second",
                retrying(1, 0).withTimeout(ms(100))));
        gate.awaitArrival();

        advanceTo(100);
        assertThat(await(caller.result())).isEqualTo("second");
    }

    @Test
    void aTimeoutOfANestedCallLeavesTheEnclosingTaskItsInterrupt() throws Exception {
        var jobs = scheduler(1);
        var vendor = scheduler(1);
        var isRunning = new CountDownLatch(1);
        var answer = new CompletableFuture<String>();
        var calls = new AtomicInteger();
        var job = jobs.submit(() -> vendor.call(
                () -> {
                    calls.incrementAndGet();
                    isRunning.countDown();
                    return answer.join(); // Like a socket's read, it ignores interrupts and keeps the flag.
                },
                retrying(3, 0).withTimeout(ms(100))));
        await(isRunning);

        job.cancel(true);
        advanceTo(100);
        answer.complete("late");
        await(jobs.whenIdle());

        assertThat(calls)
                .as("calls, of which only the first came before the cancel")
                .hasValue(1);
    }
}
