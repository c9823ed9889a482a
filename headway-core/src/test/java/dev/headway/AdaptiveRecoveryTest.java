package dev.headway;

import static dev.headway.task.TaskOptions.options;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.headway.limit.Breaker;
import dev.headway.limit.LearnedLimit;
import dev.headway.limit.RateLimit;
import dev.headway.task.Retry;
import dev.headway.task.RetryAfterException;
import dev.headway.task.Task;
import dev.headway.task.TaskOptions;
import dev.headway.task.TaskStatus;
import dev.headway.task.ThrottledException;
import dev.headway.testing.SchedulerFixture;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No server, broken task or first guess leaves a learned limit stuck on a wrong diagnosis. */
class AdaptiveRecoveryTest extends SchedulerFixture {
    private static final TaskOptions UNSAFE = options().withIdempotent(false).withRetry(Retry.none());

    private final Random random = new Random(1);

    // The server
    private int cap = Integer.MAX_VALUE;
    private long gapMillis;
    private LongSupplier replyMillis = () -> 100;
    private int busy;
    private long nextAt;
    private int refused;

    private CompletableFuture<Void> call() {
        if (busy >= cap || time.nanoTime() < nextAt) {
            refused++;
            return refuse(new ThrottledException());
        }
        nextAt = time.nanoTime() + ms(gapMillis).toNanos();
        busy++;
        return time.sleep(ms(replyMillis.getAsLong())).thenRun(() -> busy--);
    }

    private CompletableFuture<Void> refuse(RuntimeException refusal) {
        return time.sleep(ms(2)).thenRun(() -> {
            throw refusal;
        });
    }

    private Scheduler build(Consumer<Scheduler.Builder> settings) {
        var builder = Scheduler.builder().timeSource(time);
        settings.accept(builder);
        return checked(builder.build());
    }

    private static List<Task<Void>> addAll(int count, IntFunction<Task<Void>> add) {
        return IntStream.range(0, count).mapToObj(add).toList();
    }

    private void assertSucceedsBy(long seconds, int count, Scheduler scheduler) {
        advanceTo(1000 * seconds);
        assertThat(scheduler.stats().succeeded()).isEqualTo(count);
    }

    @ParameterizedTest
    @CsvSource({"50, 2000, 2000, 130, 40", "2000, 50, 60, 165, 25", "10000, 300, 20, 280, 40"})
    void aRateWithNoBurstIsNotTakenForOneAtATime(long gap, long reply, int count, long seconds, int mostRefused) {
        var scheduler = build(Scheduler.Builder::adaptive);
        gapMillis = gap;
        replyMillis = () -> reply;
        addAll(count, i -> scheduler.add(this::call));

        assertSucceedsBy(seconds, count, scheduler);
        assertThat(refused).isLessThanOrEqualTo(mostRefused);
    }

    @Test
    void oneAtATimeIsNotTakenForARate() {
        var scheduler = build(Scheduler.Builder::adaptive);
        cap = 1;
        replyMillis = () -> random.nextInt(3) == 0 ? 500 : 50;
        addAll(1000, i -> scheduler.add(this::call));

        assertSucceedsBy(220, 1000, scheduler);
    }

    /** Else a rate with no burst would refuse each of them, and pass for a cap for good. */
    @Test
    void aProbeForMoreSlotsIsSpacedEvenUnderAPaceThatIsTooHigh() {
        var scheduler = build(builder -> builder.adaptive(LearnedLimit.of(1, 1000)));
        cap = 1;
        List<Long> gapsBeforeProbes = new ArrayList<>();
        addAll(
                1000,
                i -> scheduler.add(() -> {
                    if (busy == 1 && time.elapsed().toSeconds() > 20) {
                        gapsBeforeProbes.add(
                                Duration.ofNanos(time.nanoTime() - nextAt).toMillis());
                    }
                    return call();
                }));

        assertSucceedsBy(110, 1000, scheduler);
        assertThat(gapsBeforeProbes).isNotEmpty().allMatch(gap -> gap >= 50);
    }

    @ParameterizedTest
    @CsvSource({"30", "100", "500"})
    void aRunOfBrokenTasksIsNotTakenForAnOutage(int broken) {
        var scheduler = build(builder -> builder.adaptive().maxConcurrency(20));
        addAll(
                3000,
                i -> scheduler.add(() -> i >= 200 && i < 200 + broken ? refuse(new ThrottledException()) : call()));

        assertSucceedsBy(60, 3000 - broken, scheduler);
    }

    @Test
    void cutsAreUndoneIfTheServerFailsForAMomentNowAndThen() {
        var scheduler = build(builder -> builder.adaptive().maxConcurrency(20));
        replyMillis = () -> 1000;
        addAll(
                20_000,
                i -> scheduler.add(
                        () -> time.elapsed().toMillis() % 10_000 > 9300 ? refuse(new ThrottledException()) : call()));

        assertSucceedsBy(1400, 20_000, scheduler);
    }

    @Test
    void anotherClientThatTakesNearlyEveryTurnDoesNotMakeItGiveUp() {
        var scheduler = build(builder -> builder.adaptive(LearnedLimit.of(4, 0.01)));
        gapMillis = 9000;
        call();
        addAll(2000, i -> scheduler.add(this::call));

        for (long millis = 9500; millis < 3 * 3_600_000; millis += 9500) {
            advanceTo(millis);
            call();
        }

        assertThat(scheduler.stats().failed()).isZero();
        assertThat(scheduler.stats().succeeded()).isGreaterThan(10);
    }

    @Test
    void aClientThatFillsEverySlotLetsALateOneIn() {
        var first = build(Scheduler.Builder::adaptive);
        cap = 6;
        replyMillis = () -> 5000 + random.nextInt(5000);
        addAll(3000, i -> first.add(this::call));
        advanceTo(200_000);
        var late = build(Scheduler.Builder::adaptive);
        addAll(20, i -> late.add(this::call));

        assertSucceedsBy(2400, 20, late);
        assertThat(first.stats().waiting()).isPositive();
    }

    @ParameterizedTest
    @CsvSource({"700", "1300", "2100"})
    void aPoolGoesOnIfALearnedLimitShutsWhileAnotherLimitHoldsItBack(long millis) {
        var scheduler = build(Scheduler.Builder::adaptivePerKey);
        cap = 2;
        replyMillis = () -> 20;
        addAll(60, i -> scheduler.add(this::call, options().withKey(i % 2 == 0 ? "a" : "b")));
        assertSucceedsBy(60, 60, scheduler);

        scheduler.setRateLimits(RateLimit.of(1, ms(millis)));
        addAll(200, i -> scheduler.add(this::call, options().withAnyKey("a", "b")));

        assertSucceedsBy(600, 260, scheduler);
    }

    @Test
    void aBanThatEachRequestRenewsIsWaitedOut() {
        var scheduler = build(Scheduler.Builder::adaptive);
        long ban = ms(45_000).toNanos();
        nextAt = ban;
        addAll(
                100,
                i -> scheduler.add(() -> {
                    nextAt = time.nanoTime() < nextAt ? time.nanoTime() + ban : 0;
                    return call();
                }));

        assertSucceedsBy(400, 100, scheduler);
    }

    @Test
    void aPaceThatIsTooLowRisesThoughBrokenTasksKeepComing() {
        var scheduler = build(builder -> builder.adaptive(LearnedLimit.of(4, 10)));
        gapMillis = 100;
        replyMillis = () -> 50;
        addAll(6000, i -> scheduler.add(() -> i % 200 == 100 ? refuse(new ThrottledException()) : call()));
        advanceTo(60_000);
        gapMillis = 25;

        assertSucceedsBy(300, 5970, scheduler);
    }

    @Test
    void aWindowThatCountsRefusalsIsUsedWellFromTheStart() {
        var scheduler = build(Scheduler.Builder::adaptive);
        var arrivals = new ArrayDeque<Long>();
        replyMillis = () -> 50;
        addAll(
                2000,
                i -> scheduler.add(() -> {
                    arrivals.removeIf(at -> at <= time.nanoTime() - ms(10_000).toNanos());
                    arrivals.add(time.nanoTime());
                    return arrivals.size() > 200 ? refuse(new ThrottledException()) : call();
                }));

        assertSucceedsBy(125, 2000, scheduler);
    }

    @Test
    void aTaskThatIsAlwaysRefusedHoldsUpNoOther() {
        var scheduler = build(builder -> builder.adaptive().maxConcurrency(30));
        replyMillis = () -> 1000;
        addAll(600, i -> scheduler.add(() -> i % 200 == 50 ? refuse(new ThrottledException()) : call()));

        assertSucceedsBy(25, 597, scheduler);
    }

    @Test
    void aMixOfQuickAndSlowRepliesIsNoQueue() {
        var scheduler = build(builder -> builder.adaptive().maxConcurrency(50));
        replyMillis = () -> random.nextInt(100) < 60 ? 5 : 300;
        addAll(10_000, i -> scheduler.add(this::call));

        assertSucceedsBy(29, 10_000, scheduler);
    }

    @ParameterizedTest
    @CsvSource({"20, 60", "10, 60"})
    void refusalsAtRandomDoNotBringItDown(int oneIn, long seconds) {
        var scheduler = build(builder -> builder.adaptive().maxConcurrency(20));
        addAll(
                10_000,
                i -> scheduler.add(() -> random.nextInt(oneIn) == 0 ? refuse(new ThrottledException()) : call()));

        assertSucceedsBy(seconds, 10_000, scheduler);
    }

    @Test
    void pausesAtRandomAreObeyedAndDoNotBringItDown() {
        var scheduler = build(builder -> builder.adaptive().maxConcurrency(10));
        addAll(
                10_000,
                i -> scheduler.add(
                        () -> random.nextInt(100) == 0 ? refuse(new RetryAfterException(ms(1000))) : call()));

        assertSucceedsBy(270, 10_000, scheduler);
    }

    @Test
    void slowCallsWithDeadlinesSucceedSoonAfterAColdStart() {
        var scheduler = build(Scheduler.Builder::adaptive);
        replyMillis = () -> 10_000;
        List<Task<Void>> tasks = new ArrayList<>();
        for (int i = 1; i <= 1200; i++) {
            tasks.add(scheduler.add(this::call, options().withTotalTimeout(ms(30_000))));
            advanceTo(100L * i);
        }

        advanceTo(160_000);
        assertThat(IntStream.range(450, 1200).filter(i -> tasks.get(i).status() != TaskStatus.SUCCEEDED))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"4, 15", "40, 12", "1, 18", "1000, 13"})
    void aShortJobEndsSoonWhateverItStartsFrom(int first, long seconds) {
        var scheduler = build(builder -> builder.adaptive(LearnedLimit.of(first)));
        cap = 40;
        replyMillis = () -> 2000;
        addAll(200, i -> scheduler.add(this::call));

        assertSucceedsBy(seconds, 200, scheduler);
        assertThat(refused).isLessThanOrEqualTo(12);
    }

    @ParameterizedTest
    @CsvSource({"0.5", "20", "5000"})
    void aWrongFirstRateIsSoonCorrected(double first) {
        var scheduler = build(builder -> builder.adaptivePerKey(Map.of("a", LearnedLimit.of(4, first))));
        gapMillis = 50;
        addAll(2000, i -> scheduler.add(this::call, options().withKey("a")));

        assertSucceedsBy(160, 2000, scheduler);
    }

    @Test
    void aSenselessFirstLimitNamesItsFault() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> LearnedLimit.of(0))
                .withMessageContaining("concurrency");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> LearnedLimit.of(1, Double.NaN))
                .withMessageContaining("startsPerSecond");
    }

    @Test
    void attemptsThatNeverAnswerDoNotFillTheWindowForGood() {
        var scheduler = build(Scheduler.Builder::adaptive);
        IntStream.range(0, 4).forEach(i -> scheduler.add(endless("silent")));
        addAll(100, i -> scheduler.add(this::call));

        assertSucceedsBy(65, 100, scheduler);
    }

    @Test
    void moreSlotsAreTriedWithWorkThatIsSafeToRepeat() {
        var scheduler = build(Scheduler.Builder::adaptive);
        cap = 10;
        addAll(5000, i -> scheduler.add(this::call, i % 2 == 0 ? options() : UNSAFE));

        time.advance(Duration.ofMinutes(1));
        assertThat(refused).isGreaterThan(10);
        assertThat(scheduler.stats().succeeded()).isGreaterThanOrEqualTo(4999);
    }

    @Test
    void withNoSuchWorkTheyAreTriedRarely() {
        var scheduler = build(Scheduler.Builder::adaptive);
        cap = 10;
        addAll(5000, i -> scheduler.add(this::call, UNSAFE));

        time.advance(Duration.ofMinutes(1));
        assertThat(scheduler.stats().succeeded()).isGreaterThanOrEqualTo(4992);
    }

    @Test
    void aKeysLimitIsNeverAboveTheSchedulers() {
        var scheduler = build(builder -> builder.adaptivePerKey().maxConcurrency(2));
        addAll(100, i -> scheduler.add(this::call, options().withKey("a")));

        advanceTo(3000);
        assertThat(scheduler.key("a").learnedLimit()).contains(LearnedLimit.of(2));
    }

    @Test
    void ofTooManyIdleKeysTheOldestAreForgottenButNoRateIsCutShort() {
        var scheduler = build(builder -> builder.adaptivePerKey()
                .breakerPerKey(Breaker.afterFailures(1, Duration.ofHours(1)))
                .rateLimitPerKey(RateLimit.of(1, ms(1000))));
        for (int i = 0; i < 12_000; i++) {
            scheduler.add(() -> CompletableFuture.failedFuture(boom), options().withKey("key " + i));
        }
        assertThat(scheduler.keys()).hasSize(12_000);

        advanceTo(1000);
        assertThat(scheduler.keys())
                .extracting(Key::name)
                .hasSize(10_000)
                .contains("key 2000")
                .doesNotContain("key 1999");
        assertThat(scheduler.openBreakers()).isEqualTo(10_000);
    }

    @Test
    void aLimitThatKeepsMostTasksWaitingIsLoggedOnce() {
        var scheduler = build(Scheduler.Builder::adaptive);
        cap = 2;
        replyMillis = () -> 1000;
        addAll(1500, i -> scheduler.add(this::call));

        advanceTo(170_000);
        assertThat(log.messages()).isEmpty();
        advanceTo(700_000);
        assertThat(log.messages()).singleElement().asString().contains("2 at once", "more at once were refused");
    }

    @Test
    void aLearnedLimitIsNotBlamedForWhatASetOneHoldsBack() {
        var scheduler = build(builder -> builder.adaptive().rateLimit(RateLimit.of(1, ms(100))));
        gapMillis = 300;
        addAll(1500, i -> scheduler.add(this::call));
        advanceTo(30_000);
        scheduler.setRateLimits(RateLimit.of(1, ms(1300)));

        advanceTo(700_000);
        assertThat(scheduler.learnedLimit().orElseThrow().startsPerSecond()).isPresent();
        assertThat(log.messages()).isEmpty();
    }
}
