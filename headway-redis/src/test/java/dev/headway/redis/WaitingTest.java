package dev.headway.redis;

import static dev.headway.task.TaskOptions.options;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headway.Scheduler;
import dev.headway.limit.RateLimit;
import dev.headway.limit.SharedLimit.Denial;
import dev.headway.limit.SharedLimit.Lease;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What waiting costs Redis, and that a waiter which does not poll still misses nothing. */
class WaitingTest extends RedisFixture {
    private static final RateLimit HOURLY = RateLimit.of(1, HOUR);

    @Test
    @Tag("long")
    void keysThatWaitAnHourCostNothingAndAFreeKeyTakesOneCall() throws InterruptedException {
        RedisLimit limit = limit(builder -> builder.rateLimitPerKey(HOURLY).lease(HOUR));
        Scheduler scheduler = scheduler(limit);
        for (int i = 0; i < 2 * 5000; i++) {
            scheduler.submit(() -> 1, options().withKey("key" + i % 5000));
        }
        awaitWaitingKeys(5000);
        awaitUsage("0 0 0");

        eventually("a second passes without a command", () -> commandsIn(Duration.ofSeconds(1)) == 0);

        long calls = await(scheduler.submit(
                () -> count("evalsha"), options().withKey("free").withPriority(-1)));
        assertThat(calls).isEqualTo(1);
    }

    @Test
    void keysThatWaitForASlotShareOnePollAndAreWokenAfterAnyTime() throws InterruptedException {
        RedisLimit holder = limit(builder -> builder.maxConcurrencyPerKey(1).lease(HOUR));
        var held = ask(
                holder, IntStream.range(0, 500).mapToObj(i -> key("key" + i)).toArray(Need[]::new));
        Scheduler scheduler =
                scheduler(limit(builder -> builder.maxConcurrencyPerKey(1).lease(HOUR)));
        var tasks = IntStream.range(0, 500)
                .mapToObj(i -> scheduler.submit(() -> 1, options().withKey("key" + i)))
                .toList();
        awaitWaitingKeys(500);

        long start = System.nanoTime();
        long commands = commandsIn(Duration.ofSeconds(3));
        assertThat(1000 * commands / since(start).toMillis())
                .as("commands a second")
                .isLessThanOrEqualTo(200);

        ((Lease) held.get(499)).finish();
        await(tasks.get(499));
    }

    @Test
    void aHoldOnTheWholeLimitCostsNothing() throws InterruptedException {
        RedisLimit limit = limit(builder -> builder);
        limit.holdBack(null, HOUR);
        Denial denial = denied(limit, ONE);

        assertThat(commandsIn(Duration.ofSeconds(1))).isZero();
        assertThat(denial.whenWorthAsking().toCompletableFuture()).isNotDone();
    }

    @Test
    void aLighterTaskIsNotKeptOutByTheWaitOfACostlyOne() {
        RedisLimit limit = limit(builder -> builder.rateLimit(RateLimit.ofCost(10, HOUR)));
        Scheduler scheduler = scheduler(limit);
        granted(limit, cost(6));
        var costly = scheduler.submit(() -> 1, options().withCost(5));
        eventually("it waits", () -> redis.hlen(PREFIX + "all:queue") == 1);

        await(scheduler.submit(() -> 2, options().withCost(4).withPriority(1)));

        assertThat(costly).isNotDone();
    }

    @Test
    void aSleeperKeepsItsPlaceAndIsWokenByARefund() throws InterruptedException {
        RedisLimit first = limit(builder -> builder.rateLimitPerKey(HOURLY));
        RedisLimit sleeper = limit(builder -> builder.rateLimitPerKey(HOURLY).lease(SHORT_LEASE));
        Lease lease = granted(first, key("a"));
        Denial denial = denied(sleeper, key("a"));
        Thread.sleep(SHORT_LEASE.toMillis() + 200); // Longer than the place of one that polls would last.

        lease.refund();

        await(denial.whenWorthAsking());
        granted(sleeper, key("a"));
    }

    @Test
    void aDeadSleeperDoesNotKeepRoomFromOthers() {
        RedisLimit limit = limit(builder -> builder.rateLimitPerKey(RateLimit.ofCost(10, HOUR)));
        granted(limit, new Need(Optional.of("a"), 1, 6));
        redis.hset(PREFIX + "key:a:queue", "dead", "1 " + (redisTime() + HOUR.toNanos() / 1000) + " 1 5 0");

        denied(limit, key("a"));

        awaitGrant(limit, key("a"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSleeperAsksAgainWhenItMayHaveMissedAMessage(boolean autoReconnect) throws IOException {
        Proxy proxy = closing(new Proxy(server));
        RedisClient flaky = clientOf(proxy.uri());
        flaky.setOptions(ClientOptions.builder().autoReconnect(autoReconnect).build());
        RedisLimit limit = limit(flaky, builder -> builder.lease(SHORT_LEASE));
        limit.holdBack("a", HOUR);
        Denial denial = denied(limit, key("a"));

        proxy.dropConnections();

        await(denial.whenWorthAsking());
    }

    private void awaitWaitingKeys(int keys) {
        for (int i = 0; i < keys; i++) {
            String queue = PREFIX + "key:key" + i + ":queue";
            eventually(queue + " exists", () -> redis.exists(queue) == 1);
        }
    }

    /** That nothing happens can only be seen by waiting. */
    private long commandsIn(Duration span) throws InterruptedException {
        redis.configResetstat();
        Thread.sleep(span.toMillis());
        return count("(?!config|info)[^:]+");
    }
}
