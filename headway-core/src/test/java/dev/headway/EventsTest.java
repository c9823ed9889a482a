package dev.headway;

import static dev.headway.testing.Await.await;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headway.observe.SchedulerListener;
import dev.headway.observe.Stats;
import dev.headway.task.Task;
import dev.headway.testing.Background;
import dev.headway.testing.EventRecorder;
import dev.headway.testing.Gate;
import dev.headway.testing.ManualExecutor;
import dev.headway.testing.SchedulerFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EventsTest extends SchedulerFixture {
    private final Scheduler scheduler = recordedScheduler(1);

    @Test
    void eachAttemptIsAnnouncedAndThenOneOutcome() {
        scheduler.addWithContext(
                context -> context.attempt() < 3 ? failedFuture(boom) : completedFuture("ok"), retrying(5, 100));

        advanceTo(1000);
        assertThat(events.without("released"))
                .containsExactly(
                        "added 1", "started 1", "retry 1", "started 1", "retry 1", "started 1", "succeeded 1", "idle");
        assertThat(events.all()).filteredOn("released 1"::equals).hasSize(3);
        assertThat(events.retryDelays()).containsExactly(ms(100), ms(100));
        assertThat(events.results()).containsExactly("ok");
    }

    @Test
    void taskThatNeverStartedReleasesNoSlot() {
        scheduler.pause();
        scheduler.add(work("A", 100)).cancel(true);

        assertThat(events.all()).containsExactly("added 1", "cancelled 1", "idle");
    }

    @Test
    void slotMayBeReleasedAfterTheOutcome() {
        scheduler.add(work("A", 100)).cancel(false);
        assertThat(events.all()).containsExactly("added 1", "started 1", "cancelled 1");

        advanceTo(100);
        assertThat(events.all()).containsExactly("added 1", "started 1", "cancelled 1", "released 1", "idle");
    }

    @Test
    void slotReleasedEarlyIsAnnouncedThenAndOnlyThen() {
        scheduler.addWithContext(context -> {
            context.releaseSlot();
            return work("A", 100).call();
        });
        assertThat(events.all()).containsExactly("added 1", "started 1", "released 1");

        advanceTo(100);
        assertThat(events.all()).containsExactly("added 1", "started 1", "released 1", "succeeded 1", "idle");
    }

    @Test
    void idleIsAnnouncedOnceForEachBusySpell() {
        scheduler.addValue("A");
        scheduler.pause();
        scheduler.resume();
        scheduler.cancelWaiting();
        scheduler.addValue("B");

        assertThat(events.without("added", "started", "released"))
                .containsExactly("succeeded 1", "idle", "succeeded 2", "idle");
    }

    @Test
    void startDoesNotOvertakeAddedOnAnotherThread() throws Exception {
        var later = new EventRecorder();
        var gate = blockAt("added 2", later);
        scheduler.add(work("A", 100));
        var adder = Background.call(() -> scheduler.addValue("B"));
        gate.awaitArrival();

        advanceTo(100);
        gate.open();
        await(await(adder.result()));
        assertThat(later.all()).containsSubsequence("added 2", "started 2", "succeeded 2");
    }

    @Test
    void outcomeDoesNotOvertakeStartedOnAnotherThread() throws Exception {
        var later = new EventRecorder();
        var gate = blockAt("started 1", later);
        scheduler.pause();
        var task = scheduler.add(endless("A"));
        var starter = Background.run(scheduler::resume);
        gate.awaitArrival();

        task.cancel(true);
        gate.open();
        await(starter.result());
        assertThat(later.without("released", "idle")).containsExactly("added 1", "started 1", "cancelled 1");
    }

    @Test
    void nextAttemptDoesNotOvertakeRetryOnAnotherThread() throws Exception {
        var later = new EventRecorder();
        var gate = blockAt("retry 1", later);
        var adder = Background.call(() -> scheduler.add(throwing("A", boom), retrying(1, 100)));
        gate.awaitArrival();

        advanceTo(100);
        gate.open();
        await(adder.result());
        advanceTo(200);
        assertThat(later.without("released", "idle"))
                .containsExactly("added 1", "started 1", "retry 1", "started 1", "failed 1");
    }

    /** Blocks the first listener in that event, before the later one has heard it. */
    private Gate blockAt(String event, EventRecorder later) {
        var gate = new Gate();
        events.on(event, gate::passIgnoringInterrupts);
        scheduler.addListener(later);
        return gate;
    }

    @Test
    void listenerThatCancelsTheTaskDoesNotReorderItsEventsForOthers() {
        var later = new EventRecorder();
        scheduler.addListener(later);
        events.on("started 1", scheduler::shutdownNow);

        assertThat(scheduler.add(endless("A"))).isCancelled();
        assertThat(later.without("released", "idle")).containsExactly("added 1", "started 1", "cancelled 1");
    }

    @Test
    void listenersMayCallTheScheduler() {
        events.on("added 1", () -> scheduler.setMaxConcurrency(2));
        events.on("started 1", () -> scheduler.add(work("B", 50)));
        events.on("succeeded 1", () -> scheduler.add(work("C", 100)));
        scheduler.add(work("A", 100));

        assertEndsAt(200, scheduler.waitAll());
        assertThat(ends).containsExactly("B@50", "A@100", "C@200");
    }

    @Test
    void removedListenerHearsNoMore() {
        scheduler.add(work("A", 100));
        scheduler.removeListener(events);

        advanceTo(100);
        assertThat(events.all()).containsExactly("added 1", "started 1");
    }

    @Test
    void statsCountEachOutcomeAndStayAsTheyWereTaken() {
        scheduler.addValue("succeeds");
        IntStream.range(0, 2).forEach(i -> scheduler.add(throwing("fails", boom)));
        IntStream.range(0, 3).forEach(i -> scheduler.add(endless("cancelled")).cancel(true));
        IntStream.range(0, 5).forEach(i -> scheduler.add(endless("open")));

        Stats stats = scheduler.stats();
        scheduler.shutdownNow();
        assertThat(List.of(stats.succeeded(), stats.failed(), stats.cancelled(), stats.completed(), stats.added()))
                .containsExactly(1L, 2L, 3L, 6L, 11L);
        assertThat(List.of(stats.running(), stats.waiting())).containsExactly(1, 4);
    }

    @Test
    void statsAreOneSnapshotWhileAnotherThreadWorks() throws Exception {
        var busy = scheduler(1);
        var adder = Background.run(() -> IntStream.range(0, 100_000).forEach(busy::addValue));

        do {
            Stats stats = busy.stats();
            assertThat(stats.completed() + stats.running() + stats.waiting()).isEqualTo(stats.added());
        } while (!adder.result().isDone());
        await(adder.result());
    }

    @Test
    void propagatorWrapsOnceInsideAddAndRunsAroundEveryAttempt() {
        var executor = new ManualExecutor();
        var propagating = scheduler(
                1,
                builder -> builder.blockingExecutor(executor).contextPropagator(attempt -> {
                    starts.add("wrap");
                    return () -> {
                        starts.add("enter");
                        attempt.run();
                        starts.add("leave");
                    };
                }));
        propagating.pause();
        propagating.submit(() -> throwing("A", boom).call().join(), retrying(1, 100));
        assertThat(starts).containsExactly("wrap");

        propagating.resume();
        executor.runAll();
        advanceTo(100);
        executor.runAll();
        assertThat(starts).containsExactly("wrap", "enter", "A@0", "leave", "enter", "A@100", "leave");
    }

    @Test
    void nextTaskRunsOutsideTheContextOfTheOneBefore() {
        var depth = new AtomicInteger();
        var propagating = scheduler(
                1,
                builder -> builder.contextPropagator(attempt -> () -> {
                    depth.incrementAndGet();
                    attempt.run();
                    depth.decrementAndGet();
                }));
        propagating.pause();
        propagating.addValue("first");
        var next = propagating.add(() -> completedFuture(depth.get()));
        propagating.resume();

        assertThat(next).isCompletedWithValue(1);
    }

    @Test
    void idleWaitsForEventsThatAnotherThreadIsStillDelivering() throws Exception {
        var paused = scheduler(1);
        var hearing = new Gate();
        paused.addListener(new SchedulerListener() {
            @Override
            public void onAdded(Task<?> task) {
                hearing.passIgnoringInterrupts();
            }
        });
        paused.pause();
        var adder = Background.run(() -> paused.addValue("A"));
        hearing.awaitArrival();

        paused.cancelWaiting();
        var idle = paused.whenIdle();
        boolean idleTooSoon = idle.isDone();
        hearing.open();
        await(adder.result());
        assertThat(idleTooSoon).isFalse();
        assertThat(idle).isCompleted();
    }

    @ParameterizedTest
    @ValueSource(strings = {"succeeded 1", "released 1"})
    void listenerThatThrowsAsATaskEndsFreesTheSlotOnce(String event) {
        var scheduler = recordedScheduler(1);
        events.on(event, () -> {
            throw boom;
        });
        var first = scheduler.add(work("A", 100));
        scheduler.add(work("B", 100));
        scheduler.add(work("C", 100));

        advanceTo(100);
        assertThat(first).isCompletedWithValue("A");
        assertLoad(scheduler, 1, 1);
        advanceTo(300);
        assertThat(starts).containsExactly("A@0", "B@100", "C@200");
    }

    @Test
    void aJoinThatCompletesAnEndedTaskTellsTheListenersFirst() {
        List<Long> heard = new ArrayList<>();
        var scheduler = scheduler(
                1,
                builder -> builder.listener(new SchedulerListener() {
                    @Override
                    public void onCancelled(Task<?> task) {
                        heard.add(task.id());
                    }
                }));
        scheduler.pause();
        var first = scheduler.add(instant(1));
        var second = scheduler.add(instant(2));
        var heardAfterJoin = first.handle((value, failure) -> {
            assertThatThrownBy(second::join).isInstanceOf(CancellationException.class);
            return List.copyOf(heard);
        });

        scheduler.cancelWaiting();

        assertThat(heardAfterJoin).isCompletedWithValue(List.of(first.id(), second.id()));
    }
}
