package dev.headway.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.headway.http.suite.ClientSuite;
import dev.headway.observe.SchedulerListener;
import dev.headway.task.Task;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class LimitedHttpClientTest extends ClientSuite {
    private final HttpClient client = LimitedHttpClient.newBuilder(scheduler)
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    @Override
    protected Answer get(URI uri) throws Exception {
        HttpResponse<InputStream> response =
                client.send(HttpRequest.newBuilder(uri).build(), BodyHandlers.ofInputStream());
        return new Answer(response.statusCode(), response.body());
    }

    @Override
    protected int postOnce(URI uri) throws Exception {
        InputStream once = new ByteArrayInputStream(new byte[3]);
        HttpRequest request = HttpRequest.newBuilder(uri)
                .POST(BodyPublishers.ofInputStream(() -> once))
                .build();
        return client.send(request, BodyHandlers.discarding()).statusCode();
    }

    @Override
    protected Runnable start(URI uri) {
        Future<String> body = client.sendAsync(HttpRequest.newBuilder(uri).build(), BodyHandlers.ofString())
                .thenApply(HttpResponse::body);
        return () -> body.cancel(true);
    }

    @Test
    void shuttingDownStillSendsWhatWaits() throws Exception {
        assumeTrue(Runtime.version().feature() >= 21);
        scheduler.pause();
        var response = client.sendAsync(HttpRequest.newBuilder(uri()).build(), BodyHandlers.ofString());
        HttpClient.class.getMethod("shutdown").invoke(client);
        assertThatThrownBy(() -> get(uri())).hasMessageContaining("closed");
        scheduler.resume();
        HttpClient.class.getMethod("close").invoke(client);
        assertThat(response.join().body()).isEqualTo("ok");
    }

    @Test
    void aShutdownThatCrossesARequestWaitsForIt() throws Exception {
        var response = sendWhileCalling("shutdown");
        scheduler.resume();
        assertThat(response.join().body()).isEqualTo("ok");
    }

    @Test
    void aShutdownNowThatCrossesARequestCancelsIt() throws Exception {
        assertThat(sendWhileCalling("shutdownNow")).isCancelled();
    }

    private CompletableFuture<HttpResponse<String>> sendWhileCalling(String name) throws Exception {
        assumeTrue(Runtime.version().feature() >= 21);
        Method method = HttpClient.class.getMethod(name);
        scheduler.pause();
        scheduler.addListener(new SchedulerListener() {
            @Override
            public void onAdded(Task<?> task) {
                assertDoesNotThrow(() -> method.invoke(client));
            }
        });
        return client.sendAsync(HttpRequest.newBuilder(uri()).build(), BodyHandlers.ofString());
    }
}
