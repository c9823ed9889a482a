package dev.headway.http;

import static dev.headway.task.TaskOptions.options;
import static java.net.http.HttpResponse.BodyHandlers.ofString;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A POST is sent again if no server can have acted on it, and only then. */
class RepeatingAPostTest extends HttpFixture {
    private final HttpTasks redirected = new HttpTasks(scheduler, FOLLOWING);
    private final HttpTasks hidden = new HttpTasks(scheduler, new WrappedClient(FOLLOWING));

    @ParameterizedTest
    @CsvSource({"301,429", "302,429", "303,429", "307,429", "308,429", "303,403", "303,413", "303,503"})
    void notWhenThrottledAfterAHiddenRedirect(int redirect, int status) throws Exception {
        var task = hidden.send(request("POST"), ofString(), RETRIED);
        server.next().reply(redirect, "", "Location: /receipt");
        server.next().reply(status, "", "Retry-After: 0");
        assertThat(statusFailureOf(task).statusCode()).isEqualTo(status);
        assertThat(task.attempts()).isEqualTo(1);
    }

    @Test
    void notWhenTheThrottleAfterAHiddenRedirectBreaksOff() throws Exception {
        var task = hidden.send(request("POST"), ofString(), RETRIED);
        server.next().reply(303, "", "Location: /receipt");
        server.next().begin(429, 100, "").hangUp();
        assertThat(failureOf(task)).isInstanceOf(IOException.class);
        assertThat(task.attempts()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(ints = {301, 302, 303, 307, 308})
    void notWhenAHiddenRedirectsTargetRefusesTheConnection(int redirect) throws Exception {
        var task = hidden.send(request("POST"), ofString(), options().withRetry(ONCE_MORE.when(failure -> true)));
        server.next().reply(redirect, "", "Location: " + closedPort());
        assertThat(failureOf(task)).isInstanceOf(ConnectException.class);
        assertThat(task.attempts()).isEqualTo(1);
    }

    @Test
    void notWhenItWasSentFromACallbackAndALaterRequestIsThrottled() throws Exception {
        var task = scheduler.add(
                () -> http.exchange(get(), ofString())
                        .thenCompose(token -> http.exchange(request("POST"), ofString()))
                        .thenCompose(order -> http.exchange(get(), ofString())),
                http.optionsFor(request("POST"), RETRIED));
        server.next().reply(200, "");
        server.next().reply(201, "");
        server.next().reply(429, "");
        assertThat(statusFailureOf(task).statusCode()).isEqualTo(429);
        assertThat(task.attempts()).isEqualTo(1);
    }

    @Test
    void notWhenALaterRequestOfTheSameTaskIsThrottled() throws Exception {
        var task = scheduler.addWithContext(
                context -> http.exchange(request("POST"), ofString())
                        .thenCompose(order -> http.exchange(get(), ofString())),
                http.optionsFor(request("POST"), RETRIED));
        server.next().reply(201, "");
        server.next().reply(429, "");
        assertThat(statusFailureOf(task).statusCode()).isEqualTo(429);
        assertThat(task.attempts()).isEqualTo(1);
    }

    @Test
    void notWhenTheAnswerIsLate() throws Exception {
        var impatient = post(server.uri()).timeout(Duration.ofSeconds(2)).build();
        var task = http.send(impatient, ofString(), RETRIED);
        server.next();
        assertThat(failureOf(task)).isInstanceOf(HttpTimeoutException.class);
        assertThat(task.attempts()).isEqualTo(1);
    }

    @Test
    void afterARedirectIfThatIsAllowed() throws Exception {
        var task = redirected.withNonIdempotentRetries(true).send(request("POST"), ofString(), RETRIED);
        server.next().reply(303, "", "Location: /receipt");
        server.next().reply(429, "");
        server.next().reply(200, "done");
        assertThat(await(task).body()).isEqualTo("done");
    }

    @Test
    void whenThrottledBeforeAnyRedirect() throws Exception {
        var task = redirected.send(request("POST"), ofString(), RETRIED);
        server.next().reply(429, "");
        server.next().reply(200, "done");
        assertThat(await(task).body()).isEqualTo("done");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whenTheConnectionIsRefused(boolean followsRedirects) throws Exception {
        var task =
                (followsRedirects ? redirected : http).send(post(closedPort()).build(), ofString(), RETRIED);
        assertThat(failureOf(task)).isInstanceOf(ConnectException.class);
        assertThat(task.attempts()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"HTTP_1_1", "HTTP_2"})
    void whenConnectingTimesOut(HttpClient.Version version) throws Exception {
        var client = HttpClient.newBuilder()
                .proxy(HttpClient.Builder.NO_PROXY)
                .followRedirects(HttpClient.Redirect.NORMAL)
                .version(version)
                .connectTimeout(Duration.ofMillis(100))
                .build();
        // The server never answers the TLS handshake.
        URI silent = URI.create(server.uri().toString().replace("http:", "https:"));
        var task = new HttpTasks(scheduler, client).send(post(silent).build(), ofString(), RETRIED);
        assertThat(failureOf(task)).isInstanceOf(HttpConnectTimeoutException.class);
        assertThat(task.attempts()).isEqualTo(2);
    }

    private static HttpRequest.Builder post(URI uri) {
        return HttpRequest.newBuilder(uri).POST(BodyPublishers.noBody());
    }

    private static URI closedPort() throws IOException {
        try (RawServer gone = new RawServer()) {
            return gone.uri();
        }
    }
}
