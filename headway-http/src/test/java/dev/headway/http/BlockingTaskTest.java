package dev.headway.http;

import static java.net.http.HttpResponse.BodyHandlers.ofInputStream;
import static java.net.http.HttpResponse.BodyHandlers.ofString;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headway.Scheduler;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** An exchange stops with the blocking task that made it. */
class BlockingTaskTest extends HttpFixture {
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Scheduler blocking =
            Scheduler.builder().timeSource(time).blockingExecutor(threads).build();

    @AfterEach
    void theWorkHasEnded() throws Exception {
        await(blocking.whenIdle());
        threads.shutdown();
    }

    @Test
    void aTimeoutEndsAJoin() throws Exception {
        var task = blocking.submit(() -> http.exchange(get(), ofString()).join(), TIMED);
        var stalled = server.next();
        time.advance(TIMEOUT);
        stalled.assertClosedByClient();
        assertThat(failureOf(task)).isInstanceOf(TimeoutException.class);
    }

    @Test
    void anAttemptThatHasTimedOutSendsNoPostBesideItsRetry() throws Exception {
        var post = HttpRequest.newBuilder(get().uri())
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();
        var isPreparing = new CompletableFuture<Void>();
        var prepared = new CompletableFuture<Void>();
        var late = new CompletableFuture<Object>();
        var task = blocking.submitWithContext(
                context -> {
                    if (context.attempt() > 1) {
                        return http.exchange(post, ofString()).join().body();
                    }
                    isPreparing.complete(null);
                    prepared.join();
                    Thread.interrupted();
                    late.complete(http.exchange(post, ofString())
                            .handle((response, failure) -> failure)
                            .join());
                    return "late";
                },
                TIMED.withRetry(ONCE_MORE));
        await(isPreparing);
        time.advance(TIMEOUT);
        server.next().reply(200, "once");
        assertThat(await(task)).isEqualTo("once");

        prepared.complete(null);

        assertThat(await(late)).asString().contains("the request was not sent");
    }

    @Test
    void anAttemptThatHasTimedOutForGoodMayStillPost() throws Exception {
        var post = HttpRequest.newBuilder(get().uri())
                .POST(HttpRequest.BodyPublishers.noBody())
                .build();
        var client = LimitedHttpClient.wrap(CLIENT, scheduler);
        var isRunning = new CompletableFuture<Void>();
        var cleanedUp = new CompletableFuture<String>();
        threads.submit(() -> blocking.call(
                () -> {
                    try {
                        isRunning.complete(null);
                        return new CompletableFuture<Boolean>().get();
                    } catch (InterruptedException timedOut) {
                        return cleanedUp.complete(client.send(post, ofString()).body());
                    }
                },
                TIMED));
        await(isRunning);
        time.advance(TIMEOUT);

        server.next().reply(200, "done");
        assertThat(await(cleanedUp)).isEqualTo("done");
    }

    @Test
    void aCancelEndsAGetOnADerivedFuture() throws Exception {
        var task = blocking.submit(() ->
                http.exchange(get(), ofString()).thenApply(HttpResponse::body).get());
        var stalled = server.next();
        task.cancel(true);
        stalled.assertClosedByClient();
    }

    @Test
    void exchangesThatAreNotYetWaitedForStopToo() throws Exception {
        var task = blocking.submit(() -> {
            var first = http.exchange(get(), ofString());
            var second = http.exchange(get(), ofString());
            return first.join().body() + second.join().body();
        });
        var one = server.next();
        var other = server.next();
        task.cancel(true);
        one.assertClosedByClient();
        other.assertClosedByClient();
    }

    @Test
    void aStreamedBodyStopsToo() throws Exception {
        var reading = new CompletableFuture<Boolean>();
        var task = blocking.submit(() -> {
            var body = http.exchange(get(), ofInputStream()).join().body();
            reading.complete(true);
            return body.readAllBytes();
        });
        var stalled = server.next().begin(200, 100, "part");
        await(reading);
        task.cancel(true);
        stalled.assertClosedByClient();
    }

    @Test
    void soDoesOneThatARedirectLedTo() throws Exception {
        var redirected = new HttpTasks(scheduler, FOLLOWING);
        var hasResponse = new CountDownLatch(1);
        var task = blocking.run(
                () -> {
                    redirected.exchange(get(), ofInputStream()).join();
                    hasResponse.countDown();
                    new CountDownLatch(1).await();
                },
                redirected.optionsFor(get()));
        server.next().reply(302, "", "Location: /other");
        var stalled = server.next().begin(200, 100, "part");
        hasResponse.await();
        task.cancel(true);
        stalled.assertClosedByClient();
    }

    @Test
    void anAsynchronousTasksExchangeOutlastsAGentleCancel() throws Exception {
        var made = new CompletableFuture<CompletableFuture<HttpResponse<String>>>();
        var task = scheduler.add(() -> {
            var exchange = http.exchange(get(), ofString());
            made.complete(exchange);
            return exchange;
        });
        var call = server.next();
        task.cancel(false);
        call.reply(200, "done");
        assertThat(await(await(made)).body()).isEqualTo("done");
    }
}
