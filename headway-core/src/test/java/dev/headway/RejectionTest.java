package dev.headway;

import static dev.headway.task.TaskOptions.options;
import static dev.headway.testing.Await.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headway.limit.KeyLimits;
import dev.headway.observe.Stats;
import dev.headway.task.TaskStatus;
import dev.headway.testing.SchedulerFixture;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.Test;

class RejectionTest extends SchedulerFixture {
    @Test
    void taskBeyondMaxWaitingComesBackFailedAndCountsOnlyAsRejected() {
        var scheduler = scheduler(1, builder -> builder.maxWaiting(1).listener(events));
        scheduler.add(work("A", 100));
        scheduler.add(work("B", 100));
        var refused = scheduler.add(work("C", 100));

        assertThat(failureOf(refused)).isInstanceOf(RejectedExecutionException.class);
        assertThat(refused.status()).isEqualTo(TaskStatus.REJECTED);
        assertThat(events.all()).containsExactly("added 1", "started 1", "added 2", "rejected");
        assertThat(events.failures()).containsExactly(failureOf(refused));
        Stats stats = scheduler.stats();
        assertThat(List.of(stats.added(), stats.completed(), stats.rejected())).containsExactly(2L, 0L, 1L);
        advanceTo(1000);
        assertThat(starts).containsExactly("A@0", "B@100");
    }

    @Test
    void withNoRoomToWaitATaskStartsAtOnceOrIsRefused() {
        var scheduler = scheduler(1, builder -> builder.maxWaiting(0));

        assertThat(scheduler.add(work("A", 100)).status()).isEqualTo(TaskStatus.RUNNING);
        assertThat(scheduler.add(work("B", 100)).status()).isEqualTo(TaskStatus.REJECTED);
        advanceTo(100);
        assertThat(scheduler.addValue("C").status()).isEqualTo(TaskStatus.SUCCEEDED);
        scheduler.pause();
        assertThat(scheduler.addValue("D").status()).isEqualTo(TaskStatus.REJECTED);
    }

    @Test
    void cancellingAWaitingTaskMakesRoom() {
        var scheduler = scheduler(1, builder -> builder.maxWaiting(1));
        scheduler.add(endless("running"));
        scheduler.add(endless("cancelled")).cancel(false);

        assertThat(scheduler.add(endless("next")).status()).isEqualTo(TaskStatus.WAITING);
    }

    @Test
    void taskAfterShutdownIsRefused() {
        var scheduler = recordedScheduler(1);
        scheduler.shutdown();

        assertThat(failureOf(scheduler.add(work("A", 100)))).isInstanceOf(RejectedExecutionException.class);
        assertThat(failureOf(scheduler.submit(() -> "B"))).isInstanceOf(RejectedExecutionException.class);
        assertThat(events.all()).containsExactly("rejected", "rejected");
        assertThat(scheduler.stats().added()).isZero();
    }

    @Test
    void retryIsNeverRefusedForRoom() {
        var scheduler = scheduler(1, builder -> builder.maxWaiting(1));
        scheduler.add(failing("retried", 100, boom), retrying(1, 50));
        scheduler.add(work("other", 200));

        advanceTo(1000);
        assertThat(starts).containsExactly("retried@0", "other@100", "retried@300");
        assertThat(scheduler.stats().rejected()).isZero();
    }

    @Test
    void refusedTasksHaveIdsOfTheirOwn() {
        var scheduler = scheduler(1, builder -> builder.maxWaiting(0));
        var first = scheduler.add(work("first", 100));
        var refused = scheduler.add(work("refused", 100));
        advanceTo(100);
        var later = scheduler.add(work("later", 100));

        assertThat(List.of(first.id(), refused.id(), later.id())).containsExactly(1L, 2L, 3L);
    }

    @Test
    void callbackThatAddsToAFullQueueMakesRoomFirst() {
        var scheduler = scheduler(2, builder -> builder.maxWaiting(1));
        scheduler.add(endless("running"));
        scheduler
                .add(work("ending", 100))
                .thenRun(() ->
                        scheduler.add(endless("heavy"), options().withWeight(2).withPriority(1)));
        scheduler.add(endless("light"));

        advanceTo(100);
        assertThat(starts).containsExactly("running@0", "ending@0", "light@100");
        assertLoad(scheduler, 2, 1);
    }

    @Test
    void taskAfterShutdownIsRefusedEvenIfItsPropagatorThrows() {
        var scheduler = scheduler(
                1,
                builder -> builder.listener(events).contextPropagator(attempt -> {
                    throw boom;
                }));
        scheduler.shutdown();

        assertThat(failureOf(scheduler.addValue("late"))).isInstanceOf(RejectedExecutionException.class);
        assertThat(scheduler.stats().rejected()).isEqualTo(1);
    }

    @Test
    void aTaskThatCanStartIsNotRefusedWhileAnotherKeysTaskIsAboutToStart() throws Exception {
        var scheduler = scheduler(100, builder -> builder.maxConcurrencyPerKey(1));
        scheduler.key("free").setLimits(KeyLimits.none().withMaxConcurrency(5).withMaxWaiting(0));
        var first = scheduler.add(work("A", 100), options().withKey("busy"));
        scheduler.add(work("B", 100), options().withKey("busy"));
        var added = first.thenApply(
                value -> List.of(scheduler.add(work("C", 100), options().withKey("free"))));

        advanceTo(100);

        assertThat(await(added).get(0).failure()).isEmpty();
    }

    @Test
    void aHeavyTaskAfterShutdownIsRefusedLikeAnyOther() {
        var scheduler = scheduler(
                10,
                builder -> builder.maxConcurrencyPerKey(1)
                        .keyLimits(key -> KeyLimits.none().withMaxConcurrency(5)));
        var heavy = options().withKey("acme").withWeight(3);
        assertThat(scheduler.add(instant(1), heavy)).isCompletedWithValue(1);
        scheduler.shutdown();

        assertThat(scheduler.add(instant(1), heavy).status()).isEqualTo(TaskStatus.REJECTED);
    }
}
