package dev.headway;

import static dev.headway.task.TaskOptions.options;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.headway.limit.Breaker;
import dev.headway.limit.KeyLimits;
import dev.headway.limit.RateLimit;
import dev.headway.task.Retry;
import dev.headway.task.TaskOptions;
import dev.headway.task.WaitReason;
import dev.headway.testing.Background;
import dev.headway.testing.SchedulerFixture;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class KeyControlTest extends SchedulerFixture {
    private static final TaskOptions A = options().withKey("a");
    private static final TaskOptions B = options().withKey("b");

    private static KeyLimits slots(int slots) {
        return KeyLimits.none().withMaxConcurrency(slots);
    }

    private void addMany(Scheduler scheduler, int count, TaskOptions options) {
        for (int i = 0; i < count; i++) {
            scheduler.add(work(options.key().orElseThrow(), 100), options);
        }
    }

    @Test
    void aWeakAndAStrongHostEachRunAtTheirOwnLimit() {
        var scheduler = scheduler(5, builder -> builder.keyLimits(Map.of("a", slots(1), "b", slots(4))::get));
        addMany(scheduler, 10, A);
        addMany(scheduler, 10, B);

        assertThat(scheduler.key("a").running()).isEqualTo(1);
        assertThat(scheduler.key("b").running()).isEqualTo(4);
        assertThat(scheduler.key("a").waiting()).isEqualTo(9);
        assertThat(scheduler.key("b")).hasToString("key \"b\": 4 running, 6 waiting");
    }

    @Test
    void setLimitsComeBeforeTheFunctionAndThatBeforeTheBuilderEachWhole() {
        var rate = RateLimit.of(1, ms(1000));
        var scheduler = scheduler(
                9,
                builder -> builder.maxConcurrencyPerKey(1).rateLimitPerKey(rate).keyLimits(Map.of("a", slots(2))::get));
        addMany(scheduler, 5, A);
        assertThat(scheduler.key("a").running()).isEqualTo(2);
        assertThat(scheduler.key("b").limits()).isEqualTo(slots(1).withRateLimit(rate));

        scheduler.key("a").setLimits(slots(4));
        assertThat(scheduler.key("a").running()).isEqualTo(4);

        scheduler.key("a").resetLimits();
        assertThat(scheduler.key("a").limits()).isEqualTo(slots(2));
    }

    @Test
    void theFunctionIsAskedOnlyForAKeyThatIsNotRemembered() {
        var asked = new ArrayList<String>();
        var scheduler = scheduler(
                1,
                builder -> builder.keyLimits(key -> {
                    asked.add(key);
                    return null;
                }));
        addMany(scheduler, 3, A);
        scheduler.add(work("no key", 1));
        assertThat(asked).containsExactly("a");

        advanceTo(1000);
        addMany(scheduler, 1, A);
        assertThat(asked).containsExactly("a", "a");
    }

    @Test
    void theFunctionMayCallTheScheduler() {
        var self = new AtomicReference<Scheduler>();
        self.set(scheduler(
                9,
                builder -> builder.keyLimits(key -> slots(1 + self.get().stats().running()))));
        addMany(self.get(), 3, A);
        addMany(self.get(), 3, B);

        assertThat(starts).containsExactly("a@0", "b@0", "b@0");
    }

    @Test
    void aFunctionThatThrowsFailsOnlyThatTask() {
        var scheduler = scheduler(
                1,
                builder -> builder.keyLimits(key -> {
                    if (key.equals("a")) {
                        throw boom;
                    }
                    return null;
                }));

        assertThat(failureOf(scheduler.add(work("a", 1), A))).isSameAs(boom);
        addMany(scheduler, 1, B);
        assertThat(starts).containsExactly("b@0");
        assertThat(scheduler.keys()).containsExactly(scheduler.key("b"));
    }

    @Test
    void aKeyThatWasPausedBeforeItsFirstTaskStillGetsItsLimits() {
        var scheduler = scheduler(9, builder -> builder.keyLimits(key -> slots(2)));
        scheduler.key("a").pause();
        addMany(scheduler, 5, A);
        scheduler.key("a").resume();

        assertLoad(scheduler, 2, 3);
    }

    @Test
    void aBulkInputThatWaitedOutsideAFullQueueKeepsItsKeysLimits() {
        var scheduler = scheduler(1, builder -> builder.maxWaiting(1).keyLimits(key -> slots(1).withShare(7)));
        addMany(scheduler, 2, A);
        var shares = scheduler
                .over(List.of("b"))
                .withOptions(key -> options().withKey(key))
                .map(key -> CompletableFuture.completedFuture(
                        scheduler.key(key).limits().share()));

        advanceTo(1000);
        assertThat(shares).isCompletedWithValue(List.of(7));
    }

    @Test
    void aBulkInputThatWaitedOutsideAFullQueueBringsNoResetLimitsBack() {
        var scheduler = scheduler(1, builder -> builder.maxWaiting(1));
        addMany(scheduler, 2, A);
        scheduler.key("b").setLimits(slots(1));
        var limits = scheduler
                .over(List.of("b"))
                .withOptions(key -> options().withKey(key))
                .map(key -> CompletableFuture.completedFuture(scheduler.key(key).limits()));
        scheduler.key("b").resetLimits();

        advanceTo(1000);
        assertThat(limits).isCompletedWithValue(List.of(KeyLimits.none()));
    }

    @Test
    void runningAttemptsCountAgainstLoweredSlots() {
        var scheduler = scheduler(9);
        scheduler.add(work("short", 100), A);
        scheduler.add(work("long", 200), A);
        scheduler.key("a").setLimits(slots(1));
        scheduler.add(work("next", 100), A);

        advanceTo(1000);
        assertThat(starts).containsExactly("short@0", "long@0", "next@200");
    }

    @Test
    void whatIsOnRecordCountsAgainstNewRatesEvenAfterTheKeyWasIdle() {
        var scheduler = scheduler(9, builder -> builder.rateLimitPerKey(RateLimit.of(5, ms(1000))));
        addMany(scheduler, 1, A);
        advanceTo(500);
        scheduler
                .key("a")
                .setLimits(
                        KeyLimits.none().withRateLimit(RateLimit.of(1, ms(1000)).countedUntilFinish()));
        addMany(scheduler, 1, A);

        advanceTo(2000);
        assertThat(starts).containsExactly("a@0", "a@1100");
    }

    @Test
    void tasksThatNoLongerFitTheKeysCostLimitFail() {
        var scheduler = scheduler(1);
        var running =
                scheduler.add(failing("running", 100, boom), A.withCost(50).withRetry(Retry.fixed(1, ms(1))));
        var waiting = scheduler.add(work("waiting", 100), A.withCost(50));
        var otherKey = scheduler.add(work("other", 100), B.withCost(50));

        scheduler.key("a").setLimits(KeyLimits.none().withRateLimit(RateLimit.ofCost(10, ms(1000))));
        assertThat(failureOf(waiting)).isInstanceOf(RejectedExecutionException.class);
        advanceTo(200);
        assertThat(failureOf(running)).isInstanceOf(RejectedExecutionException.class);
        assertThat(otherKey).isCompleted();
    }

    @Test
    void setLimitsAndAPauseOutlastTheKeysTasksAndNothingElseDoes() {
        var scheduler = scheduler(9);
        scheduler.key("a").setLimits(slots(1));
        scheduler.key("b").pause();
        scheduler.key("c").limits();
        addMany(scheduler, 1, A);
        time.advance(Duration.ofDays(1));
        assertThat(scheduler.keys()).extracting(Key::name).containsExactly("a", "b");

        scheduler.key("a").resetLimits();
        scheduler.key("b").resume();
        assertThat(scheduler.keys()).isEmpty();
    }

    @Test
    void aPausedKeyWaitsWhileOthersGoOn() {
        var scheduler = scheduler(1);
        scheduler.key("a").pause();
        var paused = scheduler.add(work("a", 100), A);
        addMany(scheduler, 1, B);
        advanceTo(500);
        assertThat(paused.waitReason()).contains(WaitReason.PAUSED);
        assertThat(scheduler.key("a").isPaused()).isTrue();

        scheduler.key("a").resume();
        assertThat(starts).containsExactly("b@0", "a@500");
    }

    @Test
    void cancelAllStartsNoneOfTheKeysTasks() {
        var scheduler = scheduler(4);
        for (int i = 0; i < 1000; i++) {
            scheduler.add(endless("a"), A);
        }
        scheduler.key("b").pause();
        addMany(scheduler, 1, B);

        assertThat(scheduler.key("a").cancelAll()).isEqualTo(1000);
        assertThat(starts).hasSize(4);
        assertLoad(scheduler, 0, 1);
    }

    @Test
    void cancelWaitingTakesTasksInBackOffAndLeavesRunningOnes() {
        var scheduler = scheduler(1);
        scheduler.add(throwing("backs off", boom), retrying(1, 1000).withKey("a"));
        addMany(scheduler, 2, A);
        assertThat(scheduler.key("a").waiting()).isEqualTo(2);

        assertThat(scheduler.key("a").cancelWaiting()).isEqualTo(2);
        assertThat(scheduler.key("a").waiting()).isZero();
        assertThat(scheduler.key("unknown").cancelAll()).isZero();
        assertLoad(scheduler, 1, 0);
    }

    @Test
    void aKeyIsIdleOnceItsFuturesAreCompleteAndNoCallbackHasAddedMore() {
        var scheduler = scheduler(9);
        scheduler.add(work("b", 1000), B);
        scheduler.add(work("a", 100), A).thenRun(() -> scheduler.add(work("follow-up", 100), A));

        assertEndsAt(200, scheduler.key("a").whenIdle());
        assertThat(scheduler.key("a").whenIdle()).isCompleted();
    }

    @Test
    void senselessValuesNameTheSetting() {
        var none = KeyLimits.none();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> none.withMaxConcurrency(0))
                .withMessageContaining("maxConcurrency");
        assertThatIllegalArgumentException().isThrownBy(() -> none.withShare(0)).withMessageContaining("share");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Breaker.afterFailures(0, ms(1)))
                .withMessageContaining("inARow");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Breaker.afterFailures(3, 2, ms(1)))
                .withMessageContaining("outOf");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Breaker.afterFailures(3, ms(0)))
                .withMessageContaining("openFor");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Retry.none().withThrottledRetries(-1))
                .withMessageContaining("throttledRetries");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> scheduler(1).shutdown(ms(-1)))
                .withMessageContaining("grace");
    }

    @Test
    void aTaskThatIsTooHeavyForItsKeyNamesTheKey() {
        var scheduler = scheduler(9, builder -> builder.keyLimits(key -> slots(2)));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> scheduler.add(work("heavy", 1), A.withWeight(3)))
                .withMessageContaining("key \"a\"");
    }

    @Test
    void resetLimitsReachesAKeyWhoseFirstTaskIsBeingAdded() {
        var plan = new AtomicReference<>(slots(9));
        var meanwhile = new AtomicReference<Runnable>();
        var scheduler = scheduler(10, builder -> builder.keyLimits(key -> answer(plan, meanwhile)));
        meanwhile.set(() -> {
            plan.set(slots(1));
            scheduler.key("acme").resetLimits();
        });

        scheduler.add(endless("A"), options().withKey("acme"));

        assertThat(scheduler.key("acme").limits()).isEqualTo(slots(1));
    }

    @Test
    void aSlowResetLimitsDoesNotUndoALaterOne() {
        var plan = new AtomicReference<>(slots(9));
        var meanwhile = new AtomicReference<Runnable>();
        var scheduler = scheduler(10, builder -> builder.keyLimits(key -> answer(plan, meanwhile)));
        scheduler.add(endless("A"), options().withKey("acme"));
        plan.set(slots(5));
        meanwhile.set(() -> {
            plan.set(slots(1));
            scheduler.key("acme").resetLimits();
        });

        scheduler.key("acme").resetLimits();

        assertThat(scheduler.key("acme").limits()).isEqualTo(slots(1));
    }

    /** Reads the plan, and lets another thread act before the answer is used. */
    private static KeyLimits answer(AtomicReference<KeyLimits> plan, AtomicReference<Runnable> meanwhile) {
        KeyLimits read = plan.get();
        Runnable other = meanwhile.getAndSet(null);
        if (other != null) {
            Background.run(other::run).result().join();
        }
        return read;
    }
}
