package dev.headway;

import static dev.headway.task.TaskOptions.options;
import static dev.headway.testing.Await.await;
import static dev.headway.testing.Await.awaitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headway.internal.Partitioned;
import dev.headway.limit.Quota;
import dev.headway.task.FailureClassifier;
import dev.headway.task.Task;
import dev.headway.task.TaskContext;
import dev.headway.task.TaskFunction;
import dev.headway.task.Verdict;
import dev.headway.time.VirtualTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class PartitionTest {
    private record In(Supplier<String> name) implements FailureClassifier, Partitioned {
        @Override
        public String partition() {
            return name.get();
        }

        @Override
        public Optional<Verdict> verdictOn(Throwable failure) {
            return Optional.empty();
        }
    }

    private final VirtualTime time = new VirtualTime();
    private final Scheduler scheduler =
            Scheduler.builder().maxConcurrency(3).timeSource(time).build();

    @Test
    void tasksThatRunOrWaitFollowAPartitionThatIsNamedLate() {
        AtomicReference<String> name = new AtomicReference<>();
        List<TaskContext> started = new ArrayList<>();
        CompletableFuture<Integer> answer = new CompletableFuture<>();
        for (int i = 0; i < 5; i++) {
            add(name::get, context -> {
                started.add(context);
                return answer;
            });
        }
        Task<Integer> other = add(() -> "host core", context -> answer);

        name.set("host search");
        started.get(0).reportQuota(Quota.of(4, 3, Duration.ofMinutes(1)));
        answer.complete(1);
        assertThat(started).hasSize(4);
        assertThat(other).isDone();

        time.advance(Duration.ofMinutes(1));
        assertThat(started).hasSize(5);
        time.advance(Duration.ofHours(1));
        assertThat(scheduler.keys()).isEmpty();
    }

    @Test
    void aBucketIsDrawnOnAsItRefills() {
        assertThat(startsWithin(
                        30, used -> Duration.ofMillis(Math.min(20_000, used * 1000 - time.nanoTime() / 1_000_000) + 1)))
                .isBetween(45, 50);
    }

    @Test
    void aWindowIsWaitedOut() {
        assertThat(startsWithin(19, used -> Duration.ofMillis(20_001))).isEqualTo(20);
    }

    /** Against a quota of 20, of which a bucket gets one back each second. */
    private int startsWithin(int seconds, LongFunction<Duration> resetAfter) {
        List<TaskContext> started = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            add(() -> "host model", context -> {
                started.add(context);
                long remaining = 20 - started.size() + time.nanoTime() / 1_000_000_000;
                assertThat(remaining).isNotNegative();
                context.reportQuota(Quota.of(20, remaining, resetAfter.apply(started.size())));
                return CompletableFuture.completedFuture(1);
            });
        }
        time.advance(Duration.ofSeconds(seconds));
        assertThat(scheduler.stats().failed()).isZero();
        return started.size();
    }

    private Task<Integer> add(Supplier<String> partition, TaskFunction<CompletionStage<Integer>> work) {
        return scheduler.addWithContext(work, options().withKey("host").withClassifier(new In(partition)));
    }

    @Test
    void aJoinInsideATaskSurvivesThatTasksMoveToAPartition() throws Exception {
        var scheduler = Scheduler.builder()
                .maxConcurrency(10)
                .timeSource(new VirtualTime())
                .build();
        var name = new AtomicReference<String>();
        var request = options().withKey("host").withClassifier(new In(name::get));
        var token = new CompletableFuture<String>();
        var refresh = scheduler.add(() -> token);
        var other = new AtomicReference<TaskContext>();
        scheduler.addWithContext(
                context -> {
                    other.set(context);
                    return token;
                },
                request);
        var waiter = scheduler.submit(refresh::join, request);
        awaitUntil("it joins", () -> refresh.getNumberOfDependents() == 1);

        name.set("host model");
        other.get().reportQuota(Quota.of(100, 99, Duration.ofMinutes(1)));
        token.complete("token");

        assertThat(await(waiter)).isEqualTo("token");
    }
}
