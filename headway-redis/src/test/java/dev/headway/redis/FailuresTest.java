package dev.headway.redis;

import static dev.headway.task.TaskOptions.options;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headway.Scheduler;
import dev.headway.limit.RateLimit;
import dev.headway.limit.SharedLimit.Lease;
import dev.headway.task.Task;
import dev.headway.task.WaitReason;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailuresTest extends RedisFixture {
    @Test
    void aTaskThatRunsForFiveLeasesKeepsItsSlot() {
        Scheduler holder = scheduler(limit(builder -> builder.maxConcurrency(1).lease(SHORT_LEASE)));
        Scheduler rival = scheduler(limit(builder -> builder.maxConcurrency(1).lease(SHORT_LEASE)));
        Task<Long> ended = holder.submit(() -> {
            Thread.sleep(SHORT_LEASE.multipliedBy(5).toMillis());
            return System.nanoTime();
        });
        awaitUsage("1 1 1");

        Task<Long> started = rival.submit(System::nanoTime);

        assertThat(await(started) - await(ended)).isPositive();
    }

    @Test
    void aFlushedScriptIsSentAgain() {
        RedisLimit limit = limit(builder -> builder.maxConcurrency(1));
        Lease lease = granted(limit, ONE);
        redis.scriptFlush();
        denied(limit, ONE);

        redis.scriptFlush();
        lease.finish();

        granted(limit, ONE);
    }

    @Test
    void afterARestartWithoutDataHoldersRegisterAgainWithinOneRenewal() throws IOException {
        Duration lease = Duration.ofSeconds(6);
        long renewal = lease.toNanos() / 3;
        AtomicLong clock = new AtomicLong();
        RedisLimit holder =
                limit(builder -> builder.maxConcurrency(2).lease(lease).clock(clock::get));
        Lease held = granted(holder, new Need(Optional.of("a"), 2, 1));

        server.kill();
        server.start();
        redis = client.connect().sync();

        clock.set(renewal);
        eventually("the holder has registered", () -> {
            // Time for a failed call to be repeated, but never for a second renewal.
            clock.updateAndGet(now -> Math.min(now + renewal / 1000, 2 * renewal - 1));
            return usage().equals("2 1 1");
        });
        assertThat(redis.hget(PREFIX + "key:a:state", "usage")).isEqualTo("2 1 1");
        RedisLimit rival = limit(builder -> builder.maxConcurrency(2));
        denied(rival, ONE);
        held.finish();
        awaitGrant(rival, weight(2));
    }

    @Test
    void duringAnOutageNothingStartsButTimeoutsWorkAndThenWorkResumes() throws IOException {
        Scheduler scheduler =
                scheduler(limit(builder -> builder.maxConcurrency(1).lease(SHORT_LEASE)));
        server.kill();

        Task<Integer> patient = scheduler.submit(() -> 1);
        Task<Integer> impatient = scheduler.submit(() -> 2, options().withMaxWait(Duration.ofMillis(100)));
        eventually(
                "the reason is known",
                () -> patient.waitReason().equals(Optional.of(WaitReason.SHARED_LIMIT_UNREACHABLE)));
        assertThatThrownBy(() -> await(impatient)).hasCauseInstanceOf(TimeoutException.class);
        assertThat(impatient).isDone();

        server.start();
        assertThat(await(patient)).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void droppedConnectionsLoseNoTaskAndNoSlot(boolean autoReconnect) throws IOException {
        Proxy proxy = closing(new Proxy(server));
        RedisClient flaky = clientOf(proxy.uri());
        flaky.setOptions(ClientOptions.builder().autoReconnect(autoReconnect).build());
        // No lease ends during the test, so a lost slot would stay lost.
        Scheduler scheduler =
                scheduler(limit(flaky, builder -> builder.maxConcurrency(3).lease(HOUR)));
        AtomicInteger running = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();

        // Three stay until a fourth has asked, so a slot too few or too many would show.
        CyclicBarrier allSlots = new CyclicBarrier(
                3,
                () -> eventually(
                        "the next task waits in Redis",
                        () -> redis.hlen(PREFIX + "all:queue") == 1
                                || scheduler.stats().waiting() == 0));

        for (int i = 1; i <= 99; i++) {
            boolean drops = i % 30 == 0;
            scheduler.run(() -> {
                most.accumulateAndGet(running.incrementAndGet(), Math::max);
                if (drops) {
                    proxy.dropConnections();
                }
                allSlots.await();
                running.decrementAndGet();
            });
        }
        await(scheduler.waitAll());

        assertThat(most).hasValue(3);
        awaitUsage("0 0 0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"CLOSED", "SILENT"})
    void aGrantWhoseReplyIsLostIsChargedOnce(Proxy.Loss loss) throws IOException {
        Proxy proxy = closing(new Proxy(server));
        RedisLimit limit = limit(
                clientOf(proxy.uri()),
                builder -> builder.maxConcurrency(1)
                        .rateLimit(RateLimit.of(1, HOUR))
                        .lease(Duration.ofSeconds(3)));
        proxy.loseNextReply(loss);

        await(scheduler(limit).submit(() -> 1));

        assertThat(proxy.repliesLost).hasPositiveValue();
        awaitUsage("0 0 0");
        assertThat(redis.hget(PREFIX + "all:state", "starts")).startsWith("1 1 ");
    }

    @Test
    void aReleaseWhoseReplyIsLostFreesItsSlotOnce() throws IOException {
        Proxy proxy = closing(new Proxy(server));
        RedisLimit limit = limit(
                clientOf(proxy.uri()), builder -> builder.maxConcurrency(2).lease(Duration.ofSeconds(3)));
        granted(limit, ONE);
        Lease lease = granted(limit, ONE);

        proxy.loseNextReply(Proxy.Loss.SILENT);
        lease.finish();
        await(scheduler(limit).submit(() -> 1));

        assertThat(proxy.repliesLost).hasPositiveValue();
        awaitUsage("1 1 1");
    }

    @Test
    void aConnectionThatIsNeverAnsweredDoesNotHoldUpTheNext() throws IOException {
        Proxy proxy = closing(new Proxy(server));
        RedisClient patient =
                clientOf(RedisURI.builder(proxy.uri()).withTimeout(HOUR).build());
        patient.setOptions(ClientOptions.builder().autoReconnect(false).build());
        Scheduler scheduler = scheduler(limit(patient, builder -> builder.lease(SHORT_LEASE)));

        proxy.ignoreNextConnection();
        proxy.dropConnections();

        assertThat(await(scheduler.submit(() -> 1))).isEqualTo(1);
    }

    @Test
    void historyThatOutlivesItsTotalsBlocksNothing() {
        RedisLimit limit = limit(builder -> builder.rateLimit(RateLimit.of(9, HOUR)));
        for (int i = 0; i < 3; i++) {
            granted(limit, ONE);
        }
        redis.zpopmin(PREFIX + "all:starts"); // As when the oldest entry has left the window.

        redis.del(PREFIX + "all:state");

        for (int i = 0; i < 9; i++) {
            granted(limit, ONE);
        }
        denied(limit, ONE);
    }

    @Test
    void releasingAnExpiredLeaseFreesNobodyElses() {
        RedisLimit stalled = limit(builder -> builder.maxConcurrency(1));
        RedisLimit other = limit(builder -> builder.maxConcurrency(1));
        RedisLease expired = (RedisLease) granted(stalled, ONE);
        redis.zadd(PREFIX + "all:leases", 1, expired.id);
        granted(other, ONE);

        expired.finish();

        denied(stalled, ONE);
        assertThat(usage()).isEqualTo("1 1 1");
    }

    @Test
    void closingSendsWhatIsPendingAndGivesBackWhatIsHeld() {
        RedisLimit limit = limit(builder -> builder.maxConcurrency(1));
        granted(limit, ONE);
        CompletableFuture<?> wait = denied(limit, ONE).whenWorthAsking().toCompletableFuture();
        limit.holdBack("a", HOUR);

        limit.close();

        assertThat(wait).isDone();
        assertThat(redis.keys(PREFIX + "all:*")).isEmpty();
        assertThat(redis.keys(PREFIX + "key:a:*")).isNotEmpty();
        assertThatThrownBy(() -> await(limit.tryAcquire(List.of(ONE))))
                .hasRootCauseMessage("Redis limit \"test\" is closed");
        eventually(
                "only this test's own connection is left",
                () -> redis.clientList().lines().count() == 1);
    }

    @Test
    void closingDoesNotHangOnASilentServer() {
        RedisClient patient =
                clientOf(RedisURI.builder(server.uri()).withTimeout(HOUR).build());
        RedisLimit limit = limit(patient, builder -> builder.lease(SHORT_LEASE));
        granted(limit, ONE);
        redis.clientPause(HOUR.toMillis());

        await(CompletableFuture.runAsync(limit::close));

        assertThatThrownBy(() -> ask(limit, ONE)).hasRootCauseMessage("Redis limit \"test\" is closed");
    }
}
