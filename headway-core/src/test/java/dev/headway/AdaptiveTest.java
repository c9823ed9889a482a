package dev.headway;

import static dev.headway.task.TaskOptions.options;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import dev.headway.limit.KeyLimits;
import dev.headway.limit.LearnedLimit;
import dev.headway.limit.RateLimit;
import dev.headway.observe.SchedulerListener;
import dev.headway.task.Retry;
import dev.headway.task.RetryAfterException;
import dev.headway.task.TaskOptions;
import dev.headway.task.ThrottledException;
import dev.headway.task.WaitReason;
import dev.headway.testing.SchedulerFixture;
import dev.headway.testing.ScriptedLimit;
import dev.headway.time.VirtualTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AdaptiveTest extends SchedulerFixture {
    /** Refuses at once what is over so many in progress, or comes sooner than a gap after a burst of five. */
    private final class Server {
        int cap = Integer.MAX_VALUE;
        long gapMillis;
        boolean asksForAPause;
        int busy;
        int mostBusy;
        int refused;
        long fullAt;

        CompletableFuture<Void> call() {
            long now = time.elapsed().toMillis();
            if (busy >= cap || fullAt - now > 5 * gapMillis) {
                refused++;
                throw asksForAPause ? new RetryAfterException(ms(1000)) : new ThrottledException();
            }
            fullAt = Math.max(fullAt, now) + gapMillis;
            mostBusy = Math.max(mostBusy, ++busy);
            return time.sleep(ms(100)).thenRun(() -> busy--);
        }
    }

    private final Server server = new Server();

    private Scheduler build(Consumer<Scheduler.Builder> settings) {
        var builder = Scheduler.builder().timeSource(time);
        settings.accept(builder);
        return checked(builder.build());
    }

    private static void addMany(Scheduler scheduler, int count, Server to, TaskOptions options) {
        for (int i = 0; i < count; i++) {
            scheduler.add(to::call, options);
        }
    }

    private static int concurrency(Scheduler scheduler) {
        return scheduler.learnedLimit().orElseThrow().concurrency();
    }

    @Test
    void itFindsACapAndLosesNothingWithNoRetriesSet() {
        var scheduler = build(Scheduler.Builder::adaptive);
        server.cap = 20;
        addMany(scheduler, 10_000, server, options());

        advanceTo(55_000);
        assertThat(scheduler.stats().succeeded()).isEqualTo(10_000);
        assertThat(server.refused).isBetween(1, 50);
        assertThat(concurrency(scheduler)).isBetween(19, 22);
        assertThat(scheduler.learnedLimit().orElseThrow().startsPerSecond()).isEmpty();
    }

    @Test
    void aCapThatFallsIsNotTakenForARateThoughEachRefusalAsksForAPause() {
        var scheduler = build(Scheduler.Builder::adaptive);
        server.cap = 12;
        server.asksForAPause = true;
        addMany(scheduler, 5000, server, options());
        advanceTo(15_000);

        server.cap = 6;
        advanceTo(22_000);
        assertThat(concurrency(scheduler)).isEqualTo(6);
        assertThat(scheduler.learnedLimit().orElseThrow().startsPerSecond()).isEmpty();
    }

    @Test
    void itFindsARate() {
        var scheduler = build(Scheduler.Builder::adaptive);
        server.gapMillis = 40;
        addMany(scheduler, 5000, server, options());

        advanceTo(220_000);
        assertThat(scheduler.stats().succeeded()).isEqualTo(5000);
        assertThat(server.refused).isBetween(1, 75);
        assertThat(scheduler.learnedLimit().orElseThrow().startsPerSecond().orElseThrow())
                .isCloseTo(25, within(3.0));
    }

    @Test
    void askingWhyTasksWaitTeachesItNothing() {
        List<Scheduler> both = List.of(build(Scheduler.Builder::adaptive), build(Scheduler.Builder::adaptive));
        for (Scheduler scheduler : both) {
            scheduler.key("a").setLimits(KeyLimits.none().withMaxConcurrency(4));
            addMany(scheduler, 1000, server, options().withKey("a"));
        }
        for (int millis = 0; millis < 5000; millis += 10) {
            advanceTo(millis);
            both.get(0).key("a").nextStartIn();
            both.get(0).key("a").waitReason();
        }

        assertThat(both.get(0).learnedLimit()).isEqualTo(both.get(1).learnedLimit());
    }

    @Test
    void eachKeyLearnsForItselfAndIsForgottenInTheEnd() {
        var scheduler = build(Scheduler.Builder::adaptivePerKey);
        var strong = new Server();
        server.cap = 2;
        strong.cap = 30;
        addMany(scheduler, 200, server, options().withKey("weak"));
        addMany(scheduler, 3000, strong, options().withKey("strong"));

        time.advance(Duration.ofMinutes(12));
        assertThat(scheduler.stats().succeeded()).isEqualTo(3200);
        assertThat(scheduler.learnedLimit()).isEmpty();
        assertThat(scheduler.key("weak").learnedLimit().orElseThrow().concurrency())
                .isBetween(2, 3);
        assertThat(scheduler.key("strong").learnedLimit().orElseThrow().concurrency())
                .isBetween(29, 32);

        time.advance(Duration.ofHours(1));
        assertThat(scheduler.keys()).isEmpty();
    }

    @Test
    void limitsThatWereSetAreCeilingsAndTheDefaultIsAThousand() {
        var limited = build(builder -> builder.adaptive().maxConcurrency(7));
        addMany(limited, 1000, server, options());
        advanceTo(20_000);
        assertThat(server.mostBusy).isEqualTo(7);
        assertThat(concurrency(limited)).isEqualTo(7);

        addMany(build(Scheduler.Builder::adaptive), 50_000, server, options());
        advanceTo(40_000);
        assertThat(server.mostBusy).isEqualTo(1000);
    }

    @Test
    void aLimitDoesNotGrowWhileSomethingElseHoldsWorkBack() {
        var rated = build(builder -> builder.adaptive().rateLimit(RateLimit.of(1, ms(50))));
        var idle = build(Scheduler.Builder::adaptive);
        int first = concurrency(idle);
        addMany(rated, 1000, server, options());
        for (int second = 1; second <= 60; second++) {
            addMany(idle, first, server, options());
            advanceTo(1000L * second);
        }

        assertThat(List.of(concurrency(rated), concurrency(idle))).containsOnly(first);
    }

    @Test
    void timeoutsLowerItAndOtherFailuresDoNot() {
        var timingOut = build(Scheduler.Builder::adaptive);
        var failing = build(Scheduler.Builder::adaptive);
        int first = concurrency(failing);
        for (int i = 0; i < 100; i++) {
            timingOut.add(endless("slow"), options().withTimeout(ms(100)));
            failing.add(failing("broken", 100, boom));
        }

        advanceTo(20_000);
        assertThat(concurrency(timingOut)).isEqualTo(1);
        assertThat(concurrency(failing)).isEqualTo(first);
    }

    @Test
    void throttledAttemptsGetTwentyRetriesUnlessToldOtherwise() {
        var scheduler = build(Scheduler.Builder::adaptive);
        server.cap = 0;
        var usual = scheduler.add(server::call);
        var started = scheduler.addStarted(CompletableFuture.failedFuture(new ThrottledException()));
        var once = scheduler.add(server::call, options().withRetry(Retry.none().withThrottledRetries(0)));

        time.advance(Duration.ofHours(1));
        assertThat(List.of(usual.attempts(), started.attempts(), once.attempts()))
                .containsExactly(21, 1, 1);
    }

    @Test
    void afterAServerWasDownItGoesOnAtTheCapThatItKnew() {
        var scheduler = build(Scheduler.Builder::adaptive);
        server.cap = 10;
        addMany(scheduler, 5000, server, options());
        advanceTo(10_000);
        server.cap = 0;
        advanceTo(40_000);
        server.cap = 10;

        advanceTo(90_000);
        assertThat(scheduler.stats().succeeded()).isEqualTo(5000);
    }

    @Test
    void afterAServerWasDownItGoesOnAtTheRateThatItKnew() {
        var scheduler = build(Scheduler.Builder::adaptive);
        server.gapMillis = 40;
        addMany(scheduler, 5000, server, options());
        advanceTo(150_000);
        server.cap = 0;
        advanceTo(180_000);
        server.cap = Integer.MAX_VALUE;

        advanceTo(250_000);
        assertThat(scheduler.stats().succeeded()).isEqualTo(5000);
    }

    @ParameterizedTest
    @CsvSource({"0, 0, 60000", "0, 250, 10000", "0, 250, 60000", "0, 1000, 60000", "20, 3000, 60000"})
    void aServerThatWasDownDuringTheFirstSearchIsSoonBusyAgain(long gapMillis, long downAt, long backAt) {
        var scheduler = build(Scheduler.Builder::adaptive);
        server.gapMillis = gapMillis;
        server.cap = downAt == 0 ? 0 : Integer.MAX_VALUE;
        addMany(scheduler, 1000, server, options().withRetry(Retry.none().withThrottledRetries(100)));
        advanceTo(downAt);
        server.cap = 0;
        advanceTo(backAt);
        server.cap = Integer.MAX_VALUE;

        advanceTo(backAt + 45_000);
        assertThat(scheduler.stats().succeeded()).isEqualTo(1000);
    }

    @Test
    void waitingTasksNameItAndListenersHearItChange() {
        var heard = new ArrayList<Integer>();
        var scheduler = build(builder -> builder.adaptive().listener(new SchedulerListener() {
            @Override
            public void onLearnedLimit(String key, LearnedLimit limit) {
                heard.add(limit.concurrency());
            }
        }));
        server.cap = 10;
        addMany(scheduler, 500, server, options());
        assertThat(scheduler.add(server::call).waitReason()).contains(WaitReason.LEARNED_LIMIT);

        advanceTo(20_000);
        assertThat(heard).startsWith(4, 5).endsWith(concurrency(scheduler));
    }

    @Test
    void aTaskThatIsHeavierThanTheLearnedLimitRunsAlone() {
        var scheduler = build(Scheduler.Builder::adaptive);
        scheduler.add(work("light", 100));
        scheduler.add(work("heavy", 100), options().withWeight(50));

        advanceTo(1000);
        assertThat(starts).containsExactly("light@0", "heavy@100");
    }

    @Test
    void aSharedLimitIsAskedOnlyForWhatHasBeenLearned() {
        var limit = new ScriptedLimit();
        var scheduler = build(builder -> builder.adaptive().sharedLimit(limit));
        scheduler.pause();
        addMany(scheduler, 50, server, options());
        scheduler.resume();

        assertThat(limit.asked()).hasSize(concurrency(scheduler));
    }

    @Test
    void aRunOnVirtualTimeRepeatsExactlyJitterIncluded() {
        assertThat(startTimesOfARun()).hasSizeGreaterThan(500).isEqualTo(startTimesOfARun());
    }

    private static List<Long> startTimesOfARun() {
        var clock = new VirtualTime();
        var times = new ArrayList<Long>();
        var scheduler = Scheduler.builder().timeSource(clock).adaptive().build();
        for (int i = 0; i < 500; i++) {
            scheduler.add(
                    () -> {
                        times.add(clock.nanoTime());
                        if (scheduler.stats().running() > 5) {
                            throw new ThrottledException();
                        }
                        return clock.sleep(ms(100));
                    },
                    options().withRetry(Retry.exponential(9, ms(100), ms(9000))));
        }
        clock.advance(Duration.ofMinutes(1));
        return times;
    }

    @Test
    void itIsOneOrTheOther() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Scheduler.builder().adaptive().adaptivePerKey())
                .withMessageContaining("adaptivePerKey");
        assertThat(scheduler(1).isAdaptive()).isFalse();
        assertThat(scheduler(1).learnedLimit()).isEmpty();
    }
}
