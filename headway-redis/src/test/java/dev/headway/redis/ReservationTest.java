package dev.headway.redis;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headway.limit.SharedLimit.Answer;
import dev.headway.limit.SharedLimit.Denial;
import dev.headway.limit.SharedLimit.Lease;
import io.lettuce.core.AclSetuserArgs;
import io.lettuce.core.protocol.CommandType;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A release grants the first waiter its lease. That must neither pass a limit nor lose a slot. */
class ReservationTest extends RedisFixture {
    private RedisLimit holder;
    private RedisLimit waiter;
    private Lease held;

    @BeforeEach
    void fillTheLimit() {
        holder = limit(builder -> builder.maxConcurrency(2).clock(STOPPED_CLOCK));
        waiter = limit(builder -> builder.maxConcurrency(2).clock(STOPPED_CLOCK));
        held = granted(holder, weight(2));
    }

    @Test
    void aWaiterStartsWithoutACallOfItsOwn() {
        var calls = scheduler(waiter).submit(() -> redis.info("commandstats"));
        eventually("it waits", () -> redis.hlen(PREFIX + "all:queue") == 1);
        redis.configResetstat();

        held.finish();

        assertThat(await(calls)).contains("cmdstat_evalsha:calls=1,");
    }

    @Test
    void aSchedulerThatWillAskAgainDoesNotWakeTheNextToRaceIt() {
        AtomicLong clock = new AtomicLong();
        waiter = limit(builder -> builder.maxConcurrency(2).clock(clock::get));
        Denial first = denied(waiter, weight(2));
        Denial next = denied(waiter, weight(2));
        held.finish();
        await(first.whenWorthAsking());

        assertThat(ask(waiter, weight(2), weight(2)).get(0)).isInstanceOf(Lease.class);

        assertThat(next.whenWorthAsking().toCompletableFuture()).isNotDone();
        clock.set(SECONDS.toNanos(1));
        await(next.whenWorthAsking());
    }

    @Test
    void theLeaseCountsAndTheOtherRequestsAreWorthAskingAgain() {
        releaseToWaiter();

        List<Answer> answers = ask(waiter, ONE, ONE);
        if (answers.get(1) instanceof Denial denial) {
            assertThat(denial.whenWorthAsking().toCompletableFuture()).isDone();
            granted(waiter, ONE);
        }

        assertThat(answers.get(0)).isInstanceOf(Lease.class);
        assertThat(usage()).isEqualTo("2 2 2");
    }

    @Test
    void aLeaseThatNobodyTakesIsGivenBack() {
        Denial denial = denied(limit(builder -> builder.maxConcurrency(2).lease(HOUR)), ONE);

        held.finish();
        await(denial.whenWorthAsking());

        awaitUsage("0 0 0");
    }

    @Test
    void aWaiterThatNowNeedsMoreIsChargedForThat() {
        releaseToWaiter();

        granted(waiter, weight(2));

        assertThat(usage()).isEqualTo("2 1 1");
    }

    @Test
    void aHoldOfTheWaitersOwnComesFirst() {
        releaseToWaiter();
        waiter.holdBack(null, HOUR);

        denied(waiter, ONE);

        assertThat(usage()).isEqualTo("0 0 0");
    }

    @Test
    void aWaiterWithALowerLimitIsGrantedNothingBeyondIt() {
        waiter = limit(builder -> builder.maxConcurrency(2));
        RedisLimit higher = limit(builder -> builder.maxConcurrency(3));
        Lease third = granted(higher, ONE);
        Denial denial = denied(waiter, ONE);

        third.finish();
        await(denial.whenWorthAsking());

        denied(waiter, ONE);
        assertThat(usage()).isEqualTo("2 1 1");
    }

    @Test
    void aDeadWaiterIsGrantedNothing() {
        redis.hset(PREFIX + "all:queue", "dead", "1 " + (redisTime() + 2_000_000) + " 1 1 0 7 3600000000 2");

        held.finish();

        awaitUsage("0 0 0");
    }

    @Test
    void aReservationThatOutlivedItsEndIsDroppedOnANewConnection() throws IOException {
        Proxy proxy = closing(new Proxy(server));
        RedisLimit returning = limit(
                clientOf(proxy.uri()), builder -> builder.maxConcurrency(3).lease(Duration.ofSeconds(3)));
        RedisLease lease = (RedisLease) granted(returning, ONE);
        // What a replica has if it missed the end of the wait.
        String process = lease.id.substring(0, 16);
        redis.hset(PREFIX + "all:queue", process, "1 " + (redisTime() + 3_600_000_000L) + " 3 1 0 7 3600000000 3");

        proxy.loseNextReply(Proxy.Loss.SILENT);
        lease.finish();

        eventually("the reservation is gone", () -> !redis.hexists(PREFIX + "all:queue", process));
        held.finish();
        awaitUsage("0 0 0");
    }

    @Test
    void aUserWhoMayNotCountListenersWakesTheWaiterInstead() {
        redis.aclSetuser("default", AclSetuserArgs.Builder.removeCommand(CommandType.PUBSUB));

        releaseToWaiter();

        granted(waiter, ONE);
        assertThat(usage()).isEqualTo("1 1 1");
    }

    @Test
    void aReservationIsStoredAfterTheFieldsThatEveryReleaseReads() {
        denied(waiter, cost(4));

        assertThat(redis.hvals(PREFIX + "all:queue"))
                .singleElement()
                .asString()
                .matches("1 \\d{16} 1 4 0 1 30000000 2");
    }

    @Test
    void aLeaseThatWasRefundedWhileItsMessageWasOnTheWayIsNotUsed() {
        Reservation reservation = new Reservation();
        RedisLease lease = new RedisLease("client:1", ONE, Rules.NONE, key -> Rules.NONE, new Outbox(() -> {}));
        reservation.place(lease, Long.MAX_VALUE);

        lease.refund();
        reservation.onGranted(lease.id);

        assertThat(reservation.takeFor(ONE, 0)).isNull();
    }

    @Test
    void askingForNothingLeavesTheLeaseToTheNextRequest() {
        releaseToWaiter();

        assertThat(ask(waiter)).isEmpty();

        granted(waiter, ONE);
        assertThat(usage()).isEqualTo("1 1 1");
    }

    @Test
    void closingGivesTheLeaseBack() {
        releaseToWaiter();

        waiter.close();

        assertThat(usage()).isEqualTo("0 0 0");
    }

    private void releaseToWaiter() {
        Denial denial = denied(waiter, ONE);
        held.finish();
        await(denial.whenWorthAsking());
    }
}
