package dev.headway.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headway.limit.RateLimit;
import dev.headway.limit.SharedLimit.Lease;
import io.lettuce.core.cluster.SlotHash;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Other releases read and write the same keys. A change that fails these tests needs a new format version. */
class StoredFormatTest extends RedisFixture {
    private static final String TIME = "\\d{16}";

    @Test
    void writesVersionOne() {
        RedisLimit limit = limit(builder -> builder.maxConcurrency(3)
                .clock(STOPPED_CLOCK)
                .rateLimit(RateLimit.of(9, HOUR))
                .rateLimit(RateLimit.of(9, Duration.ofMinutes(1)).countedUntilFinish()));
        granted(limit, cost(5)).finish();
        String id = ((RedisLease) granted(limit, new Need(Optional.of("a:é"), 2, 7))).id;
        denied(limit, new Need(Optional.empty(), 3, 4));
        Map<String, String> queue = redis.hgetall(PREFIX + "all:queue");
        String process = id.substring(0, 16);

        assertThat(id).matches("[0-9a-f]{16}:2");
        assertThat(redis.keys("*"))
                .containsExactlyInAnyOrder(
                        "headway:v1:{test}:all:state",
                        "headway:v1:{test}:all:leases",
                        "headway:v1:{test}:all:starts",
                        "headway:v1:{test}:all:ends",
                        "headway:v1:{test}:all:queue",
                        "headway:v1:{test}:key:a%003a%00e9:state",
                        "headway:v1:{test}:key:a%003a%00e9:leases",
                        "headway:v1:{test}:client:" + process);
        assertThat(redis.pubsubChannels()).containsExactly("headway:v1:{test}:wake:" + process);
        assertThat(queue.get(process)).matches("1 " + TIME + " 3 4 0");
        Map<String, String> state = redis.hgetall(PREFIX + "all:state");
        assertThat(state).containsOnlyKeys("usage", "times", "starts", "ends", "lease:" + id);
        assertThat(state.get("usage")).isEqualTo("2 1 7");
        assertThat(state.get("times")).matches(TIME + " 0 " + TIME);
        assertThat(state.get("starts")).matches("2 12 3600000000 " + TIME);
        assertThat(state.get("ends")).matches("1 5 60000000 " + TIME);
        assertThat(state.get("lease:" + id)).matches("2 7 " + TIME);
        assertThat(redis.zrange(PREFIX + "all:starts", 0, -1)).containsExactly("0 0", "1 5");
        assertThat(redis.zrange(PREFIX + "all:ends", 0, -1)).containsExactly("0 0");
        assertThat(redis.zscore(PREFIX + "all:leases", id) - redisTime()).isBetween(20e6, 30e6);
        assertThat(redis.keys("*"))
                .allSatisfy(key -> assertThat(redis.pttl(key)).isPositive());
    }

    @Test
    void readsVersionOne() {
        long now = redisTime();
        long later = now + 60_000_000;
        redis.hset(
                PREFIX + "all:state",
                Map.of(
                        "usage", "2 1 7",
                        "times", now + " 0 " + later,
                        "starts", "2 12 3600000000 " + later,
                        "ends", "0 0 0 0",
                        "lease:other:2", "2 7 " + now));
        redis.zadd(PREFIX + "all:leases", (double) later, "other:2");
        redis.zadd(PREFIX + "all:starts", now - 7200e6, "0 0");
        redis.zadd(PREFIX + "all:starts", (double) now, "1 5");
        redis.hset(PREFIX + "all:queue", "other", "1 " + later + " 1 2 0");
        RedisLimit limit = limit(builder -> builder.maxConcurrency(4).rateLimit(RateLimit.ofCost(10, HOUR)));

        denied(limit, weight(2));
        denied(limit, cost(2));
        granted(limit, ONE);
    }

    @Test
    void namesAndKeysStayTextWithinOneHashTag() {
        List<String> texts = List.of("a", "A", "}", "{a}", "a:state", "%007d", "é", "?", "\ud800", "\ud801", "a b\n");
        RedisLimit limit =
                closing(RedisLimit.builder(client, "}{").maxConcurrencyPerKey(1).connect());
        granted(limit, key(""));
        texts.forEach(text -> granted(limit, key(text)));
        assertThat(redis.keys("*").stream().map(SlotHash::getSlot).distinct()).hasSize(1);

        for (String name : texts) {
            granted(closing(RedisLimit.builder(client, name).maxConcurrency(1).connect()), ONE);
        }
    }

    @Test
    void allKeysExpireWhenUnused() {
        RateLimit rate = RateLimit.of(5, Duration.ofMillis(100));
        RedisLimit limit = limit(builder -> builder.lease(SHORT_LEASE)
                .maxConcurrency(1)
                .rateLimit(rate)
                .rateLimitPerKey(rate.countedUntilFinish()));
        Lease lease = granted(limit, key("a"));
        denied(limit, ONE);
        limit.holdBack("b", Duration.ofMillis(100));
        lease.finish();
        assertThat(redis.keys("*")).isNotEmpty();

        eventually("all keys are gone", () -> redis.keys("*").isEmpty());
    }

    @Test
    void historyThatNoWindowNeedsIsDropped() {
        RedisLimit limit = limit(builder -> builder.rateLimit(RateLimit.of(1, Duration.ofMillis(5))));

        for (int i = 0; i < 20; i++) {
            awaitGrant(limit, ONE).finish();
        }

        assertThat(redis.zcard(PREFIX + "all:starts")).isEqualTo(1);
    }
}
