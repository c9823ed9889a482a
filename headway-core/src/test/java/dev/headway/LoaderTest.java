package dev.headway;

import static dev.headway.testing.Await.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headway.testing.SchedulerFixture;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LoaderTest extends SchedulerFixture {
    private final Scheduler scheduler = scheduler(1);
    private final List<List<Integer>> calls = new ArrayList<>();
    private final Loader<Integer, Integer> squares = scheduler.newLoader(3, inputs -> {
        calls.add(inputs);
        return after(100, () -> squaresOf(inputs));
    });

    /** Negative inputs are left out. */
    private static Map<Integer, Integer> squaresOf(List<Integer> inputs) {
        return inputs.stream()
                .filter(input -> input >= 0)
                .collect(Collectors.toMap(input -> input, input -> input * input));
    }

    private List<CompletableFuture<Integer>> load(Integer... inputs) {
        return Stream.of(inputs).map(squares::load).toList();
    }

    @Test
    void anIdleSchedulerAddsNoDelayAndABusyOneSendsFullCalls() {
        var results = load(1, 2, 3, 4, 5);
        assertThat(calls).containsExactly(List.of(1));

        advanceTo(300);
        assertThat(calls).containsExactly(List.of(1), List.of(2, 3, 4), List.of(5));
        assertThat(results).map(CompletableFuture::join).containsExactly(1, 4, 9, 16, 25);
    }

    @Test
    void equalInputsShareOneAnswerAndNothingIsKeptAfterwards() {
        var results = load(2, 2, 3, 3);
        advanceTo(200);
        load(2);

        assertThat(calls).containsExactly(List.of(2), List.of(3), List.of(2));
        assertThat(results).map(CompletableFuture::join).containsExactly(4, 4, 9, 9);
    }

    @Test
    void aMissingInputFailsAlone() {
        var results = load(1, -1, 2);

        advanceTo(200);
        assertThat(failureOf(results.get(1))).isInstanceOf(NoSuchElementException.class);
        assertThat(results.get(2)).isCompletedWithValue(4);
    }

    @Test
    void theWorkIsCancelledWhenItsLastCallerHasLeft() {
        var results = load(1, 1, 2, 3);
        results.get(0).cancel(true);
        results.get(2).cancel(true);
        assertThat(scheduler.stats().cancelled()).isZero();

        results.get(1).cancel(true);
        assertThat(scheduler.stats().cancelled()).isOne();
        assertThat(calls).containsExactly(List.of(1), List.of(3));
    }

    @Test
    void anInputThatIsAskedForAgainWhileItsLastCallerLeavesIsSentOnce() {
        var onHashCode = new ArrayDeque<Runnable>();
        var input = new Object() {
            @Override
            public int hashCode() {
                Optional.ofNullable(onHashCode.poll()).ifPresent(Runnable::run);
                return 1;
            }

            @Override
            public boolean equals(Object other) {
                return other == this;
            }
        };
        Loader<Object, Integer> sizes =
                scheduler.newLoader(9, inputs -> CompletableFuture.completedFuture(Map.of(input, inputs.size())));
        var again = new ArrayList<CompletableFuture<Integer>>();
        scheduler.pause();
        var leaving = sizes.load(input);
        // The loader looks the input up to forget it, which is where another thread could come between.
        onHashCode.add(() -> {
            again.add(sizes.load(input));
            scheduler.resume();
        });

        leaving.cancel(true);

        assertThat(again).map(size -> size.getNow(0)).containsExactly(1);
    }

    @Test
    void aFailureOrARefusalReachesEveryCaller() {
        Loader<Integer, Integer> failing =
                scheduler.newLoader(9, inputs -> CompletableFuture.failedFuture(boom), retrying(1, 10));
        scheduler.pause();
        var results = List.of(failing.load(1), failing.load(2));
        scheduler.resume();
        advanceTo(10);
        scheduler.shutdown();

        assertThat(results).allSatisfy(result -> assertThat(failureOf(result)).isSameAs(boom));
        assertThat(failureOf(failing.load(1))).isInstanceOf(RejectedExecutionException.class);
    }

    @Test
    void manyThreadsEachGetTheirOwnResult() throws Exception {
        Loader<Integer, Integer> blocking = checked(new Scheduler(2)).newBlockingLoader(50, LoaderTest::squaresOf);
        var checks = IntStream.range(0, 20_000)
                .parallel()
                .mapToObj(i -> {
                    blocking.load(i % 300).cancel(true);
                    return blocking.load(i % 300)
                            .thenAccept(square -> assertThat(square).isEqualTo((i % 300) * (i % 300)));
                })
                .toArray(CompletableFuture<?>[]::new);

        await(CompletableFuture.allOf(checks));
    }
}
