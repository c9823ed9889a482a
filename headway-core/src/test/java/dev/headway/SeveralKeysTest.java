package dev.headway;

import static dev.headway.task.TaskOptions.options;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.headway.internal.WaitTimeoutException;
import dev.headway.limit.Breaker;
import dev.headway.limit.BreakerOpenException;
import dev.headway.limit.KeyLimits;
import dev.headway.limit.RateLimit;
import dev.headway.task.QueueFullException;
import dev.headway.task.RetryAfterException;
import dev.headway.task.Task;
import dev.headway.task.TaskOptions;
import dev.headway.task.TaskStatus;
import dev.headway.task.WaitReason;
import dev.headway.testing.SchedulerFixture;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SeveralKeysTest extends SchedulerFixture {
    private static final KeyLimits ONE = KeyLimits.none().withMaxConcurrency(1);

    private static TaskOptions keys(String... keys) {
        return options().withKeys(keys);
    }

    private Scheduler withOneSlotFor(String key, int slots) {
        return scheduler(slots, builder -> builder.keyLimits(name -> name.equals(key) ? ONE : null));
    }

    @Test
    void aTaskThatOneKeyHoldsBackDelaysNoTaskThatLacksThatKey() {
        var scheduler = withOneSlotFor("slow", 9);
        scheduler.add(work("A", 500), keys("tenant", "slow"));
        var held = scheduler.add(work("B", 100), keys("tenant", "slow"));
        scheduler.add(work("C", 100), keys("tenant", "quick"));
        scheduler.add(work("D", 100), keys("tenant"));

        assertThat(held.waitReason()).contains(WaitReason.KEY_CONCURRENCY);
        assertThat(scheduler.waitingByReason()).isEqualTo(Map.of(WaitReason.KEY_CONCURRENCY, 1));
        advanceTo(1000);
        assertThat(starts).containsExactly("A@0", "C@0", "D@0", "B@500");
        assertThat(scheduler.keys()).isEmpty();
    }

    @Test
    void theFirstKeyTakesTheTurnsAndKeepsTheOrderAdded() {
        var scheduler = scheduler(1);
        scheduler.pause();
        for (String host : List.of("x", "x", "y")) {
            scheduler.add(work("a-" + host, 10), keys("a", host));
        }
        scheduler.add(work("b", 10), keys("b", "x"));
        scheduler.add(work("b", 10), keys("b", "x"));
        scheduler.resume();

        advanceTo(100);
        assertThat(starts).containsExactly("a-x@0", "b@10", "a-x@20", "b@30", "a-y@40");
    }

    @Test
    void tenantsGetASharedHostsSlotInProportionToTheirShares() {
        var scheduler = withOneSlotFor("host", 9);
        scheduler.key("paid").setLimits(KeyLimits.none().withShare(3));
        for (int i = 0; i < 400; i++) {
            scheduler.add(work("free", 1), keys("free", "host"));
            scheduler.add(work("paid", 1), keys("paid", "host"));
        }

        advanceTo(399);
        assertThat(starts.stream().filter(start -> start.startsWith("paid")).count())
                .isBetween(298L, 302L);
    }

    @Test
    void aKeysOwnTasksAndItsGuestsTakeTurns() {
        var scheduler = withOneSlotFor("host", 9);
        for (int i = 0; i < 3; i++) {
            scheduler.add(work("own", 10), keys("host"));
            scheduler.add(work("guest", 10), keys("tenant", "host"));
        }

        advanceTo(100);
        assertThat(starts).containsExactly("own@0", "guest@10", "own@20", "guest@30", "own@40", "guest@50");
    }

    @Test
    void aTaskAddedInACallbackDoesNotOvertakeThoseThatWaitForTheSameHost() {
        var scheduler = withOneSlotFor("host", 9);
        scheduler
                .add(work("A", 10), keys("a", "host"))
                .thenRun(() -> scheduler.add(work("again", 10), keys("a", "host")));
        scheduler.add(work("B", 10), keys("b", "host"));

        advanceTo(100);
        assertThat(starts).containsExactly("A@0", "B@10", "again@20");
    }

    @Test
    void everyKeyCountsTheTaskAndCanCancelIt() {
        var scheduler = withOneSlotFor("host", 9);
        var running = scheduler.add(endless("A"), keys("a", "host"));
        var waiting = scheduler.add(endless("B"), keys("b", "host"));
        var other = scheduler.add(endless("C"), keys("a"));
        Key host = scheduler.key("host");
        var idle = host.whenIdle();

        assertThat(List.of(host.running(), host.waiting(), scheduler.key("b").waiting()))
                .containsExactly(1, 1, 1);
        assertThat(host.cancelAll()).isEqualTo(2);
        assertThat(List.of(running, waiting)).allMatch(Task::isCancelled);
        assertThat(other).isNotDone();
        assertThat(idle).isDone();
    }

    @Test
    void reportsGoToTheFirstKeyButEveryKeysPauseHolds() {
        var scheduler = scheduler(9, builder -> builder.breakerPerKey(Breaker.afterFailures(1, ms(9000))));
        scheduler.add(throwing("refused", new RetryAfterException(ms(500))), keys("a", "b"));
        scheduler.add(throwing("failed", boom), keys("c", "b"));
        scheduler.add(work("b", 1), keys("b", "c"));
        scheduler.add(work("d", 1), keys("d", "a"));

        assertThat(scheduler.key("c").hasOpenBreaker()).isTrue();
        assertThat(scheduler.key("a").nextStartIn()).contains(ms(500));
        assertThat(scheduler.key("d").waitReason()).contains(WaitReason.RETRY_AFTER);
        advanceTo(1000);
        assertThat(starts).containsExactly("refused@0", "failed@0", "b@0", "d@500");
    }

    @Test
    void strictOrderWaitsForATaskThatAnotherKeyHoldsBack() {
        var scheduler = scheduler(9);
        scheduler.key("a").setLimits(KeyLimits.none().withStrictOrder());
        scheduler.key("host").pause();
        scheduler.add(work("first", 10), keys("a", "host"));
        scheduler.add(work("second", 10), keys("a"));
        advanceTo(100);
        scheduler.key("host").resume();

        advanceTo(200);
        assertThat(starts).containsExactly("first@100", "second@110");
    }

    @Test
    void aTaskThatCouldNeverPassOneOfItsKeysIsAMistake() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> withOneSlotFor("host", 9)
                        .add(work("A", 1), keys("a", "host").withWeight(2)))
                .withMessageContaining("\"host\"");
        assertThatIllegalArgumentException().isThrownBy(() -> options().withKeys());
    }

    @Test
    void oneKeyCannotFillTheQueue() {
        var scheduler = scheduler(
                9, builder -> builder.maxWaiting(3).maxWaitingPerKey(1).rateLimitPerKey(RateLimit.of(1, ms(500))));
        scheduler.key("paid").setLimits(ONE.withMaxWaiting(9));
        Stream.of("free", "free", "paid", "paid").forEach(key -> scheduler.add(endless(key), keys(key)));
        advanceTo(100);

        var ofKey = (QueueFullException) failureOf(scheduler.add(endless("refused"), keys("free")));
        assertThat(ofKey.key()).contains("free");
        assertThat(ofKey.retryAfter()).contains(ms(400));
        assertThat(scheduler.add(endless("accepted"), keys("paid"))).isNotDone();
        var ofScheduler = (QueueFullException) failureOf(scheduler.add(endless("refused"), keys("paid")));
        assertThat(ofScheduler.key()).isEmpty();
        assertThat(ofScheduler.retryAfter()).isEmpty();
    }

    @Test
    void aKeySaysForHowLongItHasHadWaitingTasks() {
        var scheduler = withOneSlotFor("host", 9);
        scheduler.add(work("A", 300), keys("a", "host"));
        advanceTo(100);
        assertThat(scheduler.key("host").waitingFor()).isEmpty();
        scheduler.add(work("B", 300), keys("a", "host"));
        advanceTo(200);
        scheduler.add(work("C", 300), keys("b", "host"));
        advanceTo(450);

        assertThat(scheduler.key("host").waitingFor()).contains(ms(350));
        assertThat(scheduler.key("b").waitingFor()).contains(ms(250));
        assertThat(scheduler.key("a").waitingFor()).isEmpty();
    }

    @Test
    void aTaskThatNeverStartedSaysWhoseLimitHeldItBack() {
        var scheduler = scheduler(1);
        scheduler.key("host").setLimits(KeyLimits.none().withRateLimit(RateLimit.of(1, ms(1000))));
        scheduler.add(endless("A"), keys("host"));
        var overItsKey = scheduler.add(work("B", 1), keys("a", "host").withMaxWait(ms(100)));
        var overAll = scheduler.add(work("C", 1), keys("a").withMaxWait(ms(100)));
        advanceTo(100);

        var timeout = (WaitTimeoutException) overItsKey.failure().orElseThrow();
        assertThat(timeout.isForKey()).isTrue();
        assertThat(timeout.retryAfter()).contains(ms(900));
        assertThat(((WaitTimeoutException) overAll.failure().orElseThrow()).isForKey())
                .isFalse();
    }

    @Test
    void aBreakerThatFailsFastSaysWhenItWillProbe() {
        var scheduler = scheduler(
                9,
                builder ->
                        builder.breakerPerKey(Breaker.afterFailures(1, ms(9000)).failingFast()));
        scheduler.add(throwing("failed", boom), keys("a"));
        advanceTo(1000);

        var refusal = (BreakerOpenException)
                scheduler.add(work("B", 1), keys("a")).failure().orElseThrow();
        assertThat(refusal.retryAfter()).contains(ms(8000));
    }

    @Test
    void aKeyGoesOnWhenItsGuestLeavesForStrictOrder() {
        var scheduler = scheduler(10);
        scheduler.key("host").setLimits(KeyLimits.none().withMaxConcurrency(2));
        scheduler.add(endless("A"), options().withKey("host"));
        scheduler.add(endless("B"), options().withKey("tenant"));
        scheduler.add(endless("heavy"), options().withKeys("tenant", "host").withWeight(2));
        var light = scheduler.add(endless("light"), options().withKey("host"));

        scheduler.key("tenant").setLimits(KeyLimits.none().withStrictOrder());
        time.advance(Duration.ofDays(1));
        TaskStatus before = light.status();
        scheduler.key("host").resume(); // It was never paused, so this must change nothing.

        assertThat(List.of(before, light.status())).containsOnly(TaskStatus.RUNNING);
    }

    @Test
    void aSecondKeyWithAWaitingTaskHasAWaitReason() {
        var scheduler = scheduler(1);
        scheduler.add(endless("A"));
        scheduler.add(endless("B"), options().withKeys("tenant", "host"));

        assertThat(scheduler.key("host").waiting()).isOne();
        assertThat(scheduler.key("host").waitReason()).isPresent();
    }
}
