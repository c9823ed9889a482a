package dev.headway.redis;

import static dev.headway.task.TaskOptions.options;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headway.limit.RateLimit;
import dev.headway.limit.SharedLimit.Denial;
import dev.headway.limit.SharedLimit.Lease;
import dev.headway.task.TaskContext;
import io.lettuce.core.RestoreArgs;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettledCostTest extends RedisFixture {
    private static final RateLimit BUDGET = RateLimit.ofCost(1000, HOUR);

    private List<String> history() {
        return redis.zrange(PREFIX + "all:starts", 0, -1);
    }

    private void awaitTotals(String countAndCost) {
        eventually(
                "the totals are " + countAndCost,
                () -> redis.hget(PREFIX + "all:state", "starts").startsWith(countAndCost + " "));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void lessWakesAnotherProcess(boolean untilFinish) {
        RateLimit rate = untilFinish ? BUDGET.countedUntilFinish() : BUDGET;
        RedisLimit one = limit(builder -> builder.rateLimit(rate).rateLimitPerKey(rate));
        RedisLimit other =
                limit(builder -> builder.rateLimit(rate).rateLimitPerKey(rate).clock(STOPPED_CLOCK));
        Need need = new Need(Optional.of("a"), 1, 850);
        Lease lease = granted(one, need);
        Denial denial = denied(other, need);

        lease.settleCost(150);

        await(denial.whenWorthAsking());
        granted(other, need);
        denied(other, ONE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void moreIsADebtEvenAboveTheLimit(boolean untilFinish) {
        RedisLimit limit = limit(builder -> builder.rateLimit(untilFinish ? BUDGET.countedUntilFinish() : BUDGET));

        await(scheduler(limit)
                .submit(
                        () -> {
                            TaskContext.current().orElseThrow().settleCost(Long.MAX_VALUE);
                            return 1;
                        },
                        options().withCost(1)));

        awaitUsage("0 0 0");
        denied(limit, ONE);
    }

    @Test
    void theCostChangesWhereItWasCharged() {
        RedisLimit limit = limit(builder -> builder.rateLimit(BUDGET));
        Lease first = granted(limit, cost(100));
        Lease second = granted(limit, cost(100));
        granted(limit, cost(100));

        second.settleCost(300);
        first.settleCost(50);
        first.settleCost(0);
        first.finish();

        awaitUsage("2 2 400");
        assertThat(history()).containsExactly("0 0", "1 0", "2 300");
        awaitTotals("3 400");
    }

    @Test
    void equalAndLateCallsSendNothing() {
        Outbox outbox = new Outbox(() -> {});
        RedisLease lease = new RedisLease("client:1", cost(5), Rules.NONE, key -> Rules.NONE, outbox);
        lease.settleCost(3);
        assertThat(outbox.take().updates()).hasSize(1);

        lease.settleCost(3);
        assertThat(outbox.isEmpty()).isTrue();

        lease.finish();
        lease.settleCost(9);
        assertThat(outbox.take().updates())
                .extracting(update -> update.costs().unnamed())
                .containsExactly(3L);
    }

    @Test
    void beyondReachASavingStaysCountedAndADebtCountsFromLater() {
        RedisLimit limit = limit(builder -> builder.rateLimit(RateLimit.ofCost(10_000, HOUR)));
        Lease saver = granted(limit, cost(10));
        Lease debtor = granted(limit, cost(10));
        for (int i = 0; i < 2001; i++) {
            granted(limit, ONE).finish();
        }

        saver.settleCost(0);
        debtor.settleCost(110);

        awaitUsage("2 2 110");
        awaitTotals("2003 2121");
        assertThat(history()).startsWith("0 0", "1 10", "2 20", "3 121");
    }

    @Test
    void aServerThatMissedTheSettlementsIsToldAgain() throws IOException {
        Proxy proxy = closing(new Proxy(server));
        RedisLimit limit = limit(
                clientOf(proxy.uri()), builder -> builder.rateLimit(BUDGET).lease(Duration.ofSeconds(6)));
        Lease running = granted(limit, cost(400));
        Lease ended = granted(limit, cost(400));
        Map<String, byte[]> replica = new HashMap<>();
        redis.keys(PREFIX + "*").forEach(key -> replica.put(key, redis.dump(key)));
        running.settleCost(100);
        ended.settleCost(20);
        ended.finish();
        awaitUsage("1 1 100");

        replica.forEach((key, value) ->
                redis.restore(key, value, RestoreArgs.Builder.ttl(HOUR).replace()));
        proxy.loseNextReply(Proxy.Loss.SILENT);
        limit.tryAcquire(List.of(cost(1000))); // Fails, so that the limit connects anew.

        awaitUsage("1 1 100");
        awaitTotals("2 120");
    }
}
