package dev.headway.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headway.Scheduler;
import dev.headway.limit.SharedLimit.Denial;
import dev.headway.limit.SharedLimit.Lease;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class FairnessTest extends RedisFixture {
    @Test
    void aProcessThatWasGrantedGoesBehindOneThatWaits() {
        RedisLimit busy = limit(builder -> builder.maxConcurrency(1));
        RedisLimit waiting = limit(builder -> builder.maxConcurrency(1).clock(STOPPED_CLOCK));
        Lease lease = granted(busy, ONE);
        denied(waiting, ONE);

        lease.finish();

        denied(busy, ONE);
        granted(waiting, ONE);
    }

    @Test
    void soItDoesForAKey() {
        RedisLimit busy = limit(builder -> builder.maxConcurrencyPerKey(1));
        RedisLimit waiting = limit(builder -> builder.maxConcurrencyPerKey(1).clock(STOPPED_CLOCK));
        Lease lease = granted(busy, key("a"));
        denied(waiting, key("a"));

        lease.finish();

        denied(busy, key("a"));
        granted(waiting, key("a"));
    }

    @Test
    void aHeavyRequestAtTheHeadIsNotOvertaken() {
        RedisLimit light = limit(builder -> builder.maxConcurrency(3));
        RedisLimit heavy = limit(builder -> builder.maxConcurrency(3).clock(STOPPED_CLOCK));
        Lease lease = granted(light, ONE);
        denied(heavy, weight(3));

        denied(light, ONE);
        lease.finish();
        denied(light, ONE);

        granted(heavy, weight(3));
    }

    @Test
    void aWaiterThatLostInterestLeavesTheQueueBeforeItsPlaceLapses() {
        AtomicLong clock = new AtomicLong();
        RedisLimit light = limit(builder -> builder.maxConcurrency(3).lease(HOUR));
        RedisLimit heavy =
                limit(builder -> builder.maxConcurrency(3).lease(HOUR).clock(clock::get));
        granted(light, ONE);
        Denial denial = denied(heavy, weight(3));

        clock.set(MILLISECONDS.toNanos(500));
        await(denial.whenWorthAsking());
        clock.set(MILLISECONDS.toNanos(600));

        // A place that lapses stays until the next call, and nobody else makes one.
        eventually("it has left", () -> redis.hlen(PREFIX + "all:queue") == 0);
        granted(light, ONE);
    }

    @Test
    void aWaiterWhoseOwnLimitIsLowerDoesNotKeepTheLastSlotFromOthers() {
        RedisLimit higher = limit(builder -> builder.maxConcurrency(2));
        granted(higher, ONE);
        var stuck = scheduler(limit(builder -> builder.maxConcurrency(1))).submit(() -> 1);
        eventually("it waits", () -> redis.hlen(PREFIX + "all:queue") == 1);

        for (int i = 0; i < 10; i++) {
            awaitGrant(higher, ONE).finish();
        }

        assertThat(stuck).isNotDone();
    }

    @Test
    void aReleaseWakesAWaiterByMessage() {
        Lease lease = granted(limit(builder -> builder.maxConcurrency(1)), ONE);
        RedisLimit waiting = limit(builder -> builder.maxConcurrency(1).clock(STOPPED_CLOCK));
        Denial denial = denied(waiting, ONE);
        assertThat(denial.whenWorthAsking().toCompletableFuture()).isNotDone();

        lease.finish();
        await(denial.whenWorthAsking());

        granted(waiting, ONE);
    }

    @Test
    void waitingDoesNotSpinAndThePollFindsRoomThatNoMessageAnnounced() {
        granted(limit(builder -> builder.maxConcurrency(1)), ONE);
        Scheduler scheduler = scheduler(limit(builder -> builder.maxConcurrency(1)));
        redis.configResetstat();
        long start = System.nanoTime();
        var task = scheduler.submit(() -> 1);

        eventually("it has polled twice", () -> count("evalsha") >= 3);
        assertThat(count("evalsha")).isLessThanOrEqualTo(2 + since(start).toMillis() / 500);
        redis.flushall();
        await(task);
    }

    @Test
    void schedulersThatShareOneLimitTakeTurns() {
        RedisLimit limit = limit(builder -> builder.maxConcurrency(1));
        Lease gate = granted(limit, ONE);
        List<String> starts = new CopyOnWriteArrayList<>();
        List<Scheduler> schedulers = List.of(scheduler(limit), scheduler(limit));
        for (Scheduler scheduler : schedulers) {
            for (int i = 0; i < 60; i++) {
                scheduler.run(() -> starts.add(scheduler.name()));
            }
        }

        gate.finish();
        await(CompletableFuture.allOf(
                schedulers.get(0).waitAll(), schedulers.get(1).waitAll()));

        assertThat(Collections.frequency(
                        starts.subList(0, 60), schedulers.get(0).name()))
                .isBetween(12, 48);
    }
}
