package dev.headway;

import static dev.headway.testing.Await.await;
import static dev.headway.testing.Await.awaitUntil;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headway.testing.Background;
import dev.headway.testing.Gate;
import dev.headway.testing.SchedulerFixture;
import java.io.IOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class IdleTest extends SchedulerFixture {
    private final Scheduler scheduler = scheduler(2);

    @Test
    void newSchedulerIsIdle() {
        assertThat(scheduler.whenIdle()).isCompleted();
        assertThat(scheduler.waitAll()).isCompleted();
    }

    @Test
    void waitingTaskPostponesIdle() {
        scheduler.pause();
        scheduler.add(work("A", 100));
        var idle = scheduler.whenIdle();

        advanceTo(500);
        scheduler.resume();
        assertEndsAt(600, idle);
    }

    @Test
    void backoffPostponesIdleAndFailureDoesNotFailIt() {
        scheduler.add(throwing("A", boom), retrying(1, 100));
        var idle = scheduler.whenIdle();

        assertEndsAt(100, idle);
        assertThat(idle).isCompleted();
    }

    @Test
    void slotOfACancelledTaskPostponesIdle() {
        scheduler.add(work("A", 100)).cancel(false);

        assertEndsAt(100, scheduler.whenIdle());
    }

    @Test
    void taskThatReleasedItsSlotPostponesIdle() {
        scheduler.addWithContext(context -> {
            context.releaseSlot();
            return work("A", 100).call();
        });

        assertLoad(scheduler, 0, 0);
        assertEndsAt(100, scheduler.whenIdle());
    }

    @Test
    void futureThatAnotherThreadHasYetToCompletePostponesIdle() throws Exception {
        var gate = new Gate();
        events.on("succeeded 1", gate::passIgnoringInterrupts);
        scheduler.addListener(events);
        var other = Background.call(() -> scheduler.addValue("slow"));
        gate.awaitArrival();

        scheduler.addValue("quick");
        var idle = scheduler.whenIdle();
        assertThat(idle).isNotDone();
        gate.open();
        await(other.result());
        assertThat(idle).isCompleted();
    }

    @Test
    void taskAddedByATaskPostponesIdle() {
        scheduler.add(() -> time.sleep(ms(100)).thenRun(() -> scheduler.add(work("child", 100))));

        assertEndsAt(200, scheduler.whenIdle());
    }

    @Test
    void taskAddedByACallbackPostponesIdle() {
        scheduler.add(work("A", 100)).thenRun(() -> scheduler.add(work("B", 100)));

        assertEndsAt(200, scheduler.whenIdle());
    }

    @Test
    void taskAddedByACancelledTasksCallbackPostponesIdle() {
        var task = scheduler.add(endless("A"));
        task.whenComplete((value, failure) -> scheduler.add(work("B", 100)));
        var idle = scheduler.whenIdle();

        task.cancel(true);
        assertEndsAt(100, idle);
    }

    @Test
    void oneWaiterGivingUpAffectsNoOtherAndNoTask() {
        scheduler.add(work("A", 100));
        var idle = scheduler.whenIdle();
        var all = scheduler.waitAll();
        scheduler.whenIdle().cancel(true);
        scheduler.waitAll().cancel(true);

        assertEndsAt(100, idle);
        assertThat(all).isCompleted();
    }

    @Test
    void waitAllFailsForEveryWaiterAsSoonAsATaskFails() {
        scheduler.add(work("slow", 1000));
        scheduler.add(failing("failing", 100, boom));
        var one = scheduler.waitAll();
        var another = scheduler.waitAll();

        assertEndsAt(100, one);
        assertThat(failureOf(one)).isSameAs(boom);
        assertThat(failureOf(another)).isSameAs(boom);

        var afterwards = scheduler.waitAll();
        assertEndsAt(1000, afterwards);
        assertThat(afterwards).isCompleted();
    }

    @Test
    void waitAllFailsAsSoonAsATaskIsRefused() {
        var full = scheduler(1, builder -> builder.maxWaiting(0));
        full.add(work("A", 100));
        var all = full.waitAll();

        var refused = full.add(work("B", 100));
        assertThat(failureOf(all)).isSameAs(failureOf(refused));
    }

    @Test
    void firstFailureWhileNobodyWaitedIsReportedOnce() {
        scheduler.add(throwing("first", boom));
        scheduler.add(throwing("second", new IOException()));
        assertThat(scheduler.whenIdle()).isCompleted();

        assertThat(failureOf(scheduler.waitAll())).isSameAs(boom);
        assertThat(scheduler.waitAll()).isCompleted();
    }

    @Test
    void keptFailureIsReportedWithoutWaitingForIdle() {
        scheduler.add(endless("running"));
        scheduler.add(endless("cancelled")).cancel(true);

        assertThat(failureOf(scheduler.waitAll())).isInstanceOf(CancellationException.class);
    }

    @Test
    void failureIsKeptWhenTheOnlyWaiterHadGivenUp() {
        scheduler.add(failing("A", 100, boom));
        scheduler.waitAll().cancel(true);

        advanceTo(100);
        assertThat(failureOf(scheduler.waitAll())).isSameAs(boom);
    }

    @Test
    void instantTaskWakesThoseWhoBeganToWaitWhileItRan() {
        var single = scheduler(1);
        var idle = new AtomicReference<CompletableFuture<Void>>();

        single.add(() -> {
            idle.set(single.whenIdle());
            return completedFuture("done");
        });
        assertThat(idle.get()).isCompleted();
    }

    @Test
    void aCallbackThatAJoiningThreadRunsPostponesIdle() throws Exception {
        var scheduler = scheduler(2);
        var stage = new CompletableFuture<String>();
        var task = scheduler.add(returning("A", stage));
        Thread completer = Thread.currentThread();
        var joinerIsInCallback = new CompletableFuture<Void>();
        var goOn = new CompletableFuture<Void>();
        // A thread that wakes in join() helps to run the callbacks, so each thread gets one of the two.
        for (int i = 0; i < 2; i++) {
            task.thenRun(() -> {
                if (Thread.currentThread() == completer) {
                    joinerIsInCallback.join();
                } else {
                    joinerIsInCallback.complete(null);
                    goOn.join();
                    scheduler.add(instant("follow-up"));
                }
            });
        }
        var joiner = Background.call(task::join);
        awaitUntil("it joins", () -> task.getNumberOfDependents() == 3);
        joiner.awaitBlocked();
        var idle = scheduler.whenIdle();

        stage.complete("A");
        boolean wasIdleTooEarly = idle.isDone();
        goOn.complete(null);
        await(joiner.result());

        assertThat(wasIdleTooEarly)
                .as("idle while a callback was about to add a task")
                .isFalse();
    }
}
