package dev.headway.http;

import static dev.headway.task.TaskOptions.options;
import static java.net.http.HttpResponse.BodyHandlers.ofInputStream;
import static java.net.http.HttpResponse.BodyHandlers.ofLines;
import static java.net.http.HttpResponse.BodyHandlers.ofString;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.InputStream;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoppingTest extends HttpFixture {
    @ParameterizedTest
    @ValueSource(ints = {200, 503})
    void aServerThatSendsHeadersAndThenStallsIsTimedOut(int status) throws Exception {
        var task = http.send(get(), ofString(), TIMED);
        var call = server.next().begin(status, 100, "part");
        time.advance(TIMEOUT);
        assertThat(failureOf(task)).isInstanceOf(TimeoutException.class);
        call.assertClosedByClient();
    }

    @Test
    void aTimeoutInTheMiddleOfTheBodyClosesTheConnection() throws Exception {
        var firstBytes = new CompletableFuture<Void>();
        var task = http.send(
                get(), HttpResponse.BodyHandlers.ofByteArrayConsumer(bytes -> firstBytes.complete(null)), TIMED);
        var call = server.next().begin(200, 100, "part");
        await(firstBytes);
        time.advance(TIMEOUT);
        assertThat(failureOf(task)).isInstanceOf(TimeoutException.class);
        call.assertClosedByClient();
    }

    @Test
    void aBlockingTaskThatCancelsItsExchangeFromAHookIsTimedOutAndRetried() throws Exception {
        var request = get();
        var task = scheduler.submitWithContext(
                context -> {
                    var exchange = http.exchange(request, ofString());
                    context.onCancel(() -> exchange.cancel(true));
                    return exchange.join().body();
                },
                http.optionsFor(request, TIMED.withRetry(ONCE_MORE)));
        var stalled = server.next().begin(200, 100, "part");
        time.advance(TIMEOUT);
        stalled.assertClosedByClient();

        server.next().begin(200, 5, "whole");
        assertThat(await(task)).isEqualTo("whole");
    }

    @Test
    void cancelClosesTheConnection() throws Exception {
        var task = http.send(get(), ofString());
        var call = server.next();
        task.cancel(true);
        call.assertClosedByClient();
    }

    @Test
    void cancellingADerivedFutureClosesTheConnection() throws Exception {
        var exchange = http.exchange(get(), ofString());
        var call = server.next();
        assertThat(exchange.thenApply(HttpResponse::body)
                        .thenApply(String::length)
                        .cancel(true))
                .isTrue();
        assertThat(exchange).isCancelled();
        call.assertClosedByClient();
    }

    @Test
    void completingAnExchangeFromOutsideClosesTheConnection() throws Exception {
        var exchange = http.exchange(get(), ofString());
        var call = server.next();
        exchange.completeExceptionally(new TimeoutException());
        call.assertClosedByClient();
    }

    @Test
    void aStreamThatStallsIsBrokenAtTheTimeout() throws Exception {
        var task = http.send(get(), ofInputStream(), TIMED);
        var call = server.next().begin(200, 100, "part");
        try (InputStream body = await(task).body()) {
            assertThat(body.readNBytes(4)).asString().isEqualTo("part");
            time.advance(TIMEOUT);
            assertThatThrownBy(body::read).hasRootCauseInstanceOf(HttpTimeoutException.class);
            call.assertClosedByClient();
        }
    }

    @Test
    void aStreamCanBeReadAfterItsTaskHasEnded() throws Exception {
        var task = http.send(get(), ofLines(), TIMED);
        var call = server.next().begin(200, 4, "a\n");
        try (Stream<String> lines = await(task).body()) {
            call.write("b\n");
            assertThat(lines.toList()).containsExactly("a", "b");
        }
    }

    @Test
    void aStreamThatArrivesForACancelledTaskIsClosed() throws Exception {
        var task = http.send(get(), ofInputStream(), options().withInterruptible(false));
        var call = server.next();
        task.cancel(true);
        assertThat(scheduler.stats().running()).isEqualTo(1);
        call.begin(200, 100, "part").assertClosedByClient();
    }

    @Test
    void aCancelThatCrossesTheResponseClosesItsStream() throws Exception {
        var exchange = http.exchange(get(), ofInputStream());
        var call = server.next().begin(200, 100, "part");
        await(exchange);
        assertThat(exchange.cancel(true)).isFalse();
        call.assertClosedByClient();
    }

    @Test
    void aStreamThatAnExchangeGivesToACancelledTaskTakesNoSlot() throws Exception {
        var task = scheduler.add(() -> http.exchange(get(), ofInputStream()));
        var call = server.next();
        task.cancel(false);
        call.begin(200, 100, "part");
        await(scheduler.whenIdle());
    }

    @Test
    void aStreamThatArrivedBeforeItsTaskWasCancelledIsClosedWhenTheWorkEnds() throws Exception {
        var arrived = new CompletableFuture<Void>();
        var rest = new CompletableFuture<Void>();
        var task = scheduler.add(() -> http.exchange(get(), ofInputStream())
                .whenComplete((response, failure) -> arrived.complete(null))
                .thenCombine(rest, (response, nothing) -> response));
        var call = server.next().begin(200, 100, "part");
        await(arrived);

        task.cancel(false);
        rest.complete(null);

        call.assertClosedByClient();
        await(scheduler.whenIdle());
    }

    @Test
    void aCancelThatCrossesTheResponseClosesItsStreamAfterARedirectToo() throws Exception {
        var made = new CompletableFuture<CompletableFuture<HttpResponse<InputStream>>>();
        scheduler.add(
                () -> {
                    made.complete(new HttpTasks(scheduler, FOLLOWING).exchange(get(), ofInputStream()));
                    return made.join();
                },
                http.optionsFor(get()));
        server.next().reply(302, "", "Location: /other");
        var call = server.next().begin(200, 100, "part");
        await(made.join());
        made.join().cancel(true);
        call.assertClosedByClient();
    }

    @Test
    void aRequestThatIsGivenUpWhileTheClientTakesItIsCancelled() throws Exception {
        var sent = new CompletableFuture<Void>();
        var slow = new WrappedClient(CLIENT) {
            @Override
            public <T> CompletableFuture<HttpResponse<T>> sendAsync(
                    HttpRequest request, HttpResponse.BodyHandler<T> handler) {
                time.advance(Duration.ofMinutes(10));
                var response = new CompletableFuture<HttpResponse<T>>();
                response.whenComplete((nothing, failure) -> sent.completeExceptionally(failure));
                return response;
            }
        };
        assertThat(failureOf(new HttpTasks(scheduler, slow).send(get(), ofString())))
                .hasMessageContaining("nothing arrived");
        assertThat(sent).isCancelled();
    }

    @Test
    void cancellingAClientsStepThatHasNotReadItsStreamClosesThat() throws Exception {
        var response = LimitedHttpClient.wrap(CLIENT, scheduler).sendAsync(get(), ofInputStream());
        var stillQueued = response.thenApplyAsync(HttpResponse::body, step -> {});
        var call = server.next().begin(200, 100, "part");
        await(response);
        stillQueued.cancel(true);
        call.assertClosedByClient();
    }

    @Test
    void cancellingAClientsFutureThatIsCompleteLeavesItsStreamOpen() throws Exception {
        var response = LimitedHttpClient.wrap(CLIENT, scheduler).sendAsync(get(), ofInputStream());
        var call = server.next().begin(200, 8, "part");
        InputStream body = await(response).body();
        response.cancel(true);
        call.write("done");
        assertThat(body).hasContent("partdone");
    }
}
