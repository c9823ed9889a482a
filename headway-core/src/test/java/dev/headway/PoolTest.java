package dev.headway;

import static dev.headway.task.TaskOptions.options;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.headway.limit.Breaker;
import dev.headway.limit.BreakerOpenException;
import dev.headway.limit.KeyLimits;
import dev.headway.limit.Quota;
import dev.headway.limit.RateLimit;
import dev.headway.task.RetryAfterException;
import dev.headway.task.TaskFunction;
import dev.headway.task.TaskOptions;
import dev.headway.task.WaitReason;
import dev.headway.testing.SchedulerFixture;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PoolTest extends SchedulerFixture {
    private static final TaskOptions EITHER = options().withAnyKey("a", "b");

    /** Works under the name of the member that it was given. */
    private TaskFunction<CompletableFuture<String>> onMember(long millis) {
        return context -> work(context.chosenKey().orElseThrow(), millis).call();
    }

    private TaskFunction<CompletableFuture<String>> failingOn(String member, Exception failure) {
        return context -> context.chosenKey().orElseThrow().equals(member)
                ? throwing(member, failure).call()
                : onMember(10).call(context);
    }

    private static KeyLimits slots(int slots) {
        return KeyLimits.none().withMaxConcurrency(slots);
    }

    @Test
    void theLeastBusyMemberForItsSizeGetsTheTask() {
        var scheduler = scheduler(99, builder -> builder.keyLimits(key -> slots(key.equals("a") ? 2 : 6)));
        for (int i = 0; i < 4; i++) {
            scheduler.addWithContext(onMember(100), EITHER);
        }

        assertThat(List.of(scheduler.key("a").running(), scheduler.key("b").running()))
                .containsExactly(1, 3);
    }

    @Test
    void allThatNeedOneKeyTakeTurnsAtIt() {
        var scheduler = scheduler(99, builder -> builder.maxConcurrencyPerKey(1));
        scheduler.key("b").pause();
        scheduler.key("c").pause();
        List<TaskOptions> rivals = List.of(
                options().withKey("a"),
                EITHER,
                options().withAnyKey("a", "c"),
                options().withKeys("tenant", "a"),
                EITHER.withKey("other tenant"));
        List<TaskOptions> started = new ArrayList<>();
        for (TaskOptions rival : rivals) {
            for (int i = 0; i < 100; i++) {
                scheduler.add(
                        () -> {
                            started.add(rival);
                            return time.sleep(ms(10));
                        },
                        rival);
            }
        }

        advanceTo(1000);
        assertThat(rivals)
                .allSatisfy(rival ->
                        assertThat(Collections.frequency(started, rival)).isBetween(10, 30));
        scheduler.shutdownNow();
    }

    @Test
    void probingABrokenMemberUsesUpNoRetryWhileAnotherIsSound() {
        var scheduler = scheduler(
                9,
                builder -> builder.breakerPerKey(Breaker.afterFailures(1, ms(100)))
                        .keyLimits(key ->
                                KeyLimits.none().withRateLimit(RateLimit.of(key.equals("b") ? 1 : 99, ms(1000)))));
        scheduler.add(work("first", 10), options().withKey("b"));
        var task = scheduler.addWithContext(
                failingOn("a", new IllegalStateException()), retrying(1, 0).withAnyKey("a", "b"));

        advanceTo(2000);
        assertThat(task).isCompletedWithValue("b");
    }

    @Test
    void retriesRunOutWhenEveryMemberIsBroken() {
        var scheduler = scheduler(9, builder -> builder.breakerPerKey(Breaker.afterFailures(1, ms(100))));
        var task = scheduler.add(
                throwing("any", new IllegalStateException()), retrying(4, 0).withAnyKey("a", "b"));

        advanceTo(2000);
        assertThat(task).isCompletedExceptionally();
        assertThat(task.attempts()).isEqualTo(5);
    }

    @Test
    void aWaitingTaskStartsOnWhicheverMemberAllowsItFirst() {
        var scheduler = scheduler(
                99,
                builder -> builder.keyLimits(key ->
                        KeyLimits.none().withRateLimit(RateLimit.of(1, ms(key.equals("a") ? 700 : 300)))));
        var tasks = Stream.generate(() -> scheduler.addWithContext(onMember(10), EITHER))
                .limit(5)
                .toList();

        assertThat(tasks.get(4).waitReason()).contains(WaitReason.KEY_RATE);
        advanceTo(1000);
        assertThat(starts).containsExactly("a@0", "b@0", "b@300", "b@600", "a@700");
        time.advance(Duration.ofMinutes(5));
        assertThat(scheduler.keys()).isEmpty();
    }

    @Test
    void aRetryPrefersAnotherMemberAndDoesNotWaitForThePause() {
        var scheduler = scheduler(9);
        var task = scheduler.addWithContext(
                failingOn("a", new RetryAfterException(ms(5000))),
                retrying(1, 0).withAnyKey("a", "b"));
        scheduler.add(work("only a", 1), options().withKey("a"));

        assertEndsAt(10, task);
        advanceTo(5000);
        assertThat(starts).containsExactly("a@0", "b@0", "only a@5000");
    }

    @Test
    void aQuotaBelongsToTheMemberAndNotToTheTasksOwnKey() {
        var scheduler = scheduler(9);
        var ofTenant = EITHER.withKey("tenant");
        scheduler.addWithContext(
                context -> {
                    context.reportQuota(Quota.of(10, 0, ms(1000)));
                    return onMember(1).call(context);
                },
                ofTenant);
        scheduler.addWithContext(onMember(100), ofTenant);
        scheduler.addWithContext(onMember(100), ofTenant);

        assertThat(starts).containsExactly("a@0", "b@0", "b@0");
        assertThat(scheduler.key("tenant").running()).isEqualTo(3);
    }

    @Test
    void failingFastNeedsEveryMembersBreakerOpen() {
        var scheduler = scheduler(
                9,
                builder -> builder.maxConcurrencyPerKey(1)
                        .breakerPerKey(Breaker.afterFailures(1, ms(9000)).failingFast()));
        scheduler.add(throwing("a", boom), options().withKey("a"));
        scheduler.add(failing("b", 100, boom), EITHER);
        var waiting = scheduler.add(work("never", 1), EITHER);

        assertEndsAt(100, waiting);
        assertThat(failureOf(waiting)).isInstanceOf(BreakerOpenException.class);
    }

    @Test
    void eachMemberLearnsItsOwnLimitAndTheTenantNone() {
        var scheduler = scheduler(999, Scheduler.Builder::adaptivePerKey);
        for (int i = 0; i < 5000; i++) {
            scheduler.addWithContext(onMember(200), EITHER.withKey("tenant"));
        }

        advanceTo(2500);
        assertThat(List.of("a", "b"))
                .allSatisfy(
                        member -> assertThat(scheduler.key(member).running()).isGreaterThan(8));
    }

    @Test
    void aHeavyTaskWaitsForAMemberThatHasRoomForIt() {
        var scheduler = scheduler(99, builder -> builder.keyLimits(key -> slots(key.equals("a") ? 1 : 3)));
        scheduler.add(work("busy", 100), options().withKey("b"));
        scheduler.addWithContext(onMember(10), EITHER.withWeight(3));

        advanceTo(200);
        assertThat(starts).containsExactly("busy@0", "b@100");
        assertThatIllegalArgumentException().isThrownBy(() -> scheduler.add(work("A", 1), EITHER.withWeight(4)));
    }

    @Test
    void aTaskWithoutAPoolHasNoChosenKey() {
        assertThat(scheduler(1)
                        .addWithContext(
                                context -> instant(context.chosenKey()).call(),
                                options().withKey("a")))
                .isCompletedWithValue(Optional.empty());
    }

    @Test
    void aPoolKeepsItsMembersLimitsWhileABulkRunWaitsForRoom() {
        var scheduler = scheduler(8, builder -> builder.maxWaiting(1).keyLimits(key -> slots(1)));
        var pool = options().withAnyKey("a", "b");
        scheduler.add(instant(1), pool);
        for (int i = 0; i < 9; i++) {
            scheduler.add(work("other", 120_000));
        }
        scheduler.over(List.of(1, 2, 3, 4, 5, 6)).withOptions(input -> pool).forEach(input -> cancellable());

        advanceTo(120_000);

        assertThat(List.of(scheduler.key("a").running(), scheduler.key("b").running()))
                .containsExactly(1, 1);
    }

    @Test
    void shutdownEndsAPoolsTaskWhoseOnlyLargeEnoughMemberIsPaused() {
        var scheduler = scheduler(10);
        scheduler.key("small").setLimits(slots(1));
        scheduler.key("large").setLimits(slots(5));
        scheduler.key("large").pause();
        scheduler.add(instant(1), options().withAnyKey("small", "large").withWeight(3));

        var closed = scheduler.shutdown();
        time.advance(Duration.ofDays(1));

        assertThat(closed).isDone();
    }

    @Test
    void aPoolsTaskEndsWhenItsOnlyLargeEnoughMemberGetsTooLowACostLimit() {
        var scheduler = scheduler(10);
        scheduler.key("small").setLimits(slots(1));
        scheduler.key("large").setLimits(slots(5));
        scheduler.pause();
        var task = scheduler.add(
                instant(1), options().withAnyKey("small", "large").withWeight(3).withCost(50));

        scheduler.key("large").setLimits(slots(5).withRateLimit(RateLimit.ofCost(10, ms(1000))));
        scheduler.resume();
        time.advance(Duration.ofDays(1));

        assertThat(task).isDone();
    }
}
