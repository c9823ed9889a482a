package dev.headway.redis;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.headway.Scheduler;
import dev.headway.limit.SharedLimit.Answer;
import dev.headway.limit.SharedLimit.Denial;
import dev.headway.limit.SharedLimit.Lease;
import dev.headway.limit.SharedLimit.Request;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.Transports;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import java.util.function.LongSupplier;
import java.util.function.UnaryOperator;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A server for each test. Two limits in one JVM share nothing but Redis, so each stands for a process. */
abstract class RedisFixture {
    record Need(List<String> keys, int weight, long cost, Map<String, Long> namedCosts) implements Request {
        Need(Optional<String> key, int weight, long cost) {
            this(key.stream().toList(), weight, cost, Map.of());
        }

        @Override
        public Optional<String> key() {
            return keys.stream().findFirst();
        }

        Need costing(String name, long amount) {
            Map<String, Long> all = new HashMap<>(namedCosts);
            all.put(name, amount);
            return new Need(keys, weight, cost, all);
        }
    }

    static final Need ONE = new Need(Optional.empty(), 1, 1);
    static final Duration SHORT_LEASE = Duration.ofSeconds(1);
    static final Duration HOUR = Duration.ofHours(1);
    static final String PREFIX = "headway:v1:{test}:";

    /** A limit on this clock never polls, renews or leaves a queue, so each call and each wake-up has a known cause. */
    static final LongSupplier STOPPED_CLOCK = () -> 0;

    static final ClientResources RESOURCES = ClientResources.create();

    static {
        // Lettuce stops its event loops with their last client, and then complains of the listeners that are left.
        RESOURCES.eventLoopGroupProvider().allocate(Transports.eventLoopGroupClass());
    }

    // Outages are what these tests are about, so their warnings are noise.
    private static final List<Logger> NOISY = List.of(Logger.getLogger("io.lettuce"), Logger.getLogger("dev.headway"));

    @TempDir
    Path folder;

    RedisServer server;
    RedisClient client;
    RedisCommands<String, String> redis;
    private final ArrayDeque<AutoCloseable> toClose = new ArrayDeque<>();

    @BeforeEach
    void startServer() throws IOException {
        boolean required = "true".equals(System.getenv("CI"));
        assumeTrue(required || RedisServer.isInstalled(), "redis-server is not installed");
        NOISY.forEach(logger -> logger.setLevel(Level.SEVERE));
        server = closing(new RedisServer(folder));
        client = clientOf(server.uri());
        redis = client.connect().sync();
    }

    @AfterEach
    void closeAll() throws Exception {
        while (!toClose.isEmpty()) {
            toClose.pop().close();
        }
    }

    <T extends AutoCloseable> T closing(T resource) {
        toClose.push(resource);
        return resource;
    }

    RedisClient clientOf(RedisURI uri) {
        return closing(RedisClient.create(RESOURCES, uri));
    }

    RedisLimit limit(UnaryOperator<RedisLimit.Builder> settings) {
        return limit(client, settings);
    }

    RedisLimit limit(RedisClient through, UnaryOperator<RedisLimit.Builder> settings) {
        return closing(settings.apply(RedisLimit.builder(through, "test")).connect());
    }

    Scheduler scheduler(RedisLimit limit) {
        Scheduler scheduler =
                Scheduler.builder().maxConcurrency(100).sharedLimit(limit).build();
        toClose.push(scheduler::shutdownNow);
        return scheduler;
    }

    static Need key(String key) {
        return new Need(Optional.of(key), 1, 1);
    }

    static Need keys(String... keys) {
        return new Need(List.of(keys), 1, 1, Map.of());
    }

    static Need weight(int weight) {
        return new Need(Optional.empty(), weight, 1);
    }

    static Need cost(long cost) {
        return new Need(Optional.empty(), 1, cost);
    }

    static List<Answer> ask(RedisLimit limit, Request... requests) {
        return await(limit.tryAcquire(List.of(requests)));
    }

    static Lease granted(RedisLimit limit, Request request) {
        Answer answer = ask(limit, request).get(0);
        assertThat(answer).as("the answer to %s", request).isInstanceOf(Lease.class);
        return (Lease) answer;
    }

    static Denial denied(RedisLimit limit, Request request) {
        Answer answer = ask(limit, request).get(0);
        assertThat(answer).as("the answer to %s", request).isInstanceOf(Denial.class);
        return (Denial) answer;
    }

    /** Asks whenever a denial says so, as a scheduler does. */
    static Lease awaitGrant(RedisLimit limit, Request request) {
        Answer answer = ask(limit, request).get(0);
        while (answer instanceof Denial denial) {
            await(denial.whenWorthAsking());
            answer = ask(limit, request).get(0);
        }
        return (Lease) answer;
    }

    /** Slots, open leases and their cost. */
    String usage() {
        return Optional.ofNullable(redis.hget(PREFIX + "all:state", "usage")).orElse("0 0 0");
    }

    long redisTime() {
        List<String> time = redis.time();
        return Long.parseLong(time.get(0)) * 1_000_000 + Long.parseLong(time.get(1));
    }

    /** How often Redis has run the commands that match, since its statistics were reset. */
    long count(String commands) {
        return Pattern.compile("cmdstat_" + commands + ":calls=(\\d+)")
                .matcher(redis.info("commandstats"))
                .results()
                .mapToLong(match -> Long.parseLong(match.group(1)))
                .sum();
    }

    void awaitUsage(String expected) {
        eventually("the usage is " + expected, () -> usage().equals(expected));
    }

    static <T> T await(CompletionStage<T> stage) {
        return stage.toCompletableFuture().copy().orTimeout(20, SECONDS).join();
    }

    /** For what happens in another process, which has no latch to offer. */
    static void eventually(String what, Callable<Boolean> condition) {
        long start = System.nanoTime();
        try {
            while (!condition.call()) {
                assertThat(since(start)).as("the wait until " + what).isLessThan(Duration.ofSeconds(40));
                Thread.sleep(5);
            }
        } catch (Exception e) {
            throw new AssertionError("while waiting until " + what, e);
        }
    }

    static Duration since(long nanoTime) {
        return Duration.ofNanos(System.nanoTime() - nanoTime);
    }
}
