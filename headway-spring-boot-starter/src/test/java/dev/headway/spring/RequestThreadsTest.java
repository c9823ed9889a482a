package dev.headway.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.headway.Scheduler;
import dev.headway.task.TaskOptions;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RequestThreadsTest {
    private final Scheduler scheduler = new Scheduler();
    private RequestThreads threads = new RequestThreads(20, 5);

    @AfterEach
    void close() {
        scheduler.close();
    }

    @Test
    void aKeyKeepsNoMoreThreadsWaitingThanAreLeftFree() {
        assertThat(IntStream.range(0, 5).map(i -> flood("key" + i))).containsExactly(5, 5, 5, 2, 1);
    }

    @Test
    void aCallThatRunsHoldsItsThreadToo() {
        for (int i = 0; i < 16; i++) {
            onNewThread(() -> enter("busy").endWait());
        }
        assertThat(flood("other")).isEqualTo(2);
    }

    @Test
    void nestedCallsHoldOneThreadUntilTheOuterOneEnds() {
        for (int i = 0; i < 16; i++) {
            onNewThread(() -> {
                enter("tenant").endWait();
                enter("host").close();
            });
            onNewThread(() -> enter("ended").close());
        }
        assertThat(flood("other")).isEqualTo(2);
    }

    @Test
    void aBoundThatWasSetHoldsAsItIs() {
        threads = RequestThreads.withFixedBound(15);
        assertThat(IntStream.range(0, 2).map(i -> flood("key" + i))).containsExactly(15, 15);
    }

    /** Returns how many calls may wait before the first is refused. */
    private int flood(String key) {
        for (int waiting = 0; ; waiting++) {
            CompletableFuture<Boolean> refused = new CompletableFuture<>();
            onNewThread(() -> {
                RequestThreads.Call call = enter(key);
                refused.complete(call.options().maxWait().isPresent());
                if (refused.join()) {
                    call.close();
                }
            });
            if (refused.join()) {
                return waiting;
            }
        }
    }

    private RequestThreads.Call enter(String key) {
        RequestThreads.CURRENT.set(threads);
        return new RequestThreads.Call(scheduler, TaskOptions.options().withKey(key));
    }

    private static void onNewThread(Runnable work) {
        CompletableFuture.runAsync(work, task -> new Thread(task).start()).join();
    }
}
