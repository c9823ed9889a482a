package dev.headway.http;

import static dev.headway.task.TaskOptions.options;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headway.Scheduler;
import dev.headway.task.Retry;
import dev.headway.task.TaskOptions;
import dev.headway.time.VirtualTime;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Real sockets under a scheduler with one slot and a virtual clock, and no retries but those that a test sets. */
abstract class HttpFixture {
    static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    static final HttpClient FOLLOWING = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .followRedirects(HttpClient.Redirect.NORMAL)
            .build();
    static final Duration TIMEOUT = Duration.ofSeconds(10);
    static final TaskOptions TIMED = options().withTimeout(TIMEOUT);
    static final Retry ONCE_MORE = Retry.fixed(1, Duration.ZERO).withThrottledRetries(0);
    static final TaskOptions RETRIED = options().withRetry(ONCE_MORE);

    final VirtualTime time = new VirtualTime();
    final Scheduler scheduler = Scheduler.builder()
            .maxConcurrency(1)
            .defaults(options().withRetry(Retry.none()))
            .timeSource(time)
            .build();
    final HttpTasks http = new HttpTasks(scheduler, CLIENT);
    RawServer server;

    @BeforeEach
    void startServer() throws IOException {
        server = new RawServer();
    }

    @AfterEach
    void noSlotIsLost() throws Exception {
        try (RawServer stopped = server) {
            await(scheduler.whenIdle());
        }
    }

    HttpRequest get() {
        return request("GET");
    }

    HttpRequest request(String method) {
        return HttpRequest.newBuilder(server.uri())
                .method(method, BodyPublishers.noBody())
                .build();
    }

    static <T> T await(CompletableFuture<T> future) throws Exception {
        return future.get(20, SECONDS);
    }

    static Throwable failureOf(CompletableFuture<?> future) throws Exception {
        return await(future.handle((value, failure) -> failure));
    }

    static HttpStatusException statusFailureOf(CompletableFuture<?> future) throws Exception {
        Throwable failure = failureOf(future);
        assertThat(failure).isInstanceOf(HttpStatusException.class);
        return (HttpStatusException) failure;
    }

    /** For a state that no callback announces. */
    static void awaitUntil(Callable<Boolean> condition) throws Exception {
        long start = System.nanoTime();
        while (!condition.call()) {
            assertThat(System.nanoTime() - start).as("nanoseconds waited").isLessThan(SECONDS.toNanos(20));
            LockSupport.parkNanos(200_000);
        }
    }
}
