package dev.headway.http.internal;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.headway.internal.AttemptControl;
import dev.headway.internal.Causes;
import dev.headway.task.Task;
import java.io.IOException;
import java.net.Authenticator;
import java.net.CookieHandler;
import java.net.ProxySelector;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** An {@code HttpClient} under the policy. */
// The methods that end a client came with JDK 21, and futures are compared by identity.
@SuppressWarnings({"MissingOverride", "CollectionUndefinedEquality"})
public final class JdkClient extends HttpClient {
    private final HttpClient client;
    private final JdkAdapter adapter;

    /** A request enters before it looks for a shutdown, so one of the two always sees the other. Its response follows. */
    private final Set<CompletableFuture<Future<?>>> open = ConcurrentHashMap.newKeySet();

    private final CountDownLatch drained = new CountDownLatch(1);
    private volatile boolean isShutDown;

    public JdkClient(HttpClient client, HttpPolicy policy) {
        this.client = client;
        adapter = JdkAdapter.of(policy, client);
    }

    @Override
    public <T> HttpResponse<T> send(HttpRequest request, HttpResponse.BodyHandler<T> handler)
            throws IOException, InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        CompletableFuture<HttpResponse<T>> response = sendAsync(request, handler);
        try (AttemptControl.Wait wait = response instanceof CancellingFuture<?> sent
                ? HttpCall.beginWait((Task<?>) sent.request())
                : () -> {}) {
            return response.get();
        } catch (ExecutionException | CancellationException e) {
            Throwable failure = Causes.unwrap(e);
            if (failure instanceof IllegalArgumentException mistake) {
                throw mistake;
            }
            throw failure instanceof IOException io ? io : new IOException(failure.getMessage(), failure);
        } catch (InterruptedException | IllegalStateException e) {
            // As a step that still waits, so that a response which has come meanwhile is closed too.
            response.newIncompleteFuture().cancel(true);
            throw e;
        }
    }

    @Override
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(HttpRequest request, HttpResponse.BodyHandler<T> handler) {
        return sendAsync(request, handler, null);
    }

    @Override
    public <T> CompletableFuture<HttpResponse<T>> sendAsync(
            HttpRequest request,
            HttpResponse.BodyHandler<T> handler,
            HttpResponse.@Nullable PushPromiseHandler<T> pushes) {
        requireNonNull(request, "request");
        requireNonNull(handler, "handler");
        CompletableFuture<Future<?>> entry = new CompletableFuture<>();
        open.add(entry);
        try {
            CompletableFuture<HttpResponse<T>> response = isShutDown
                    ? CompletableFuture.failedFuture(new IOException("the client is closed"))
                    : adapter.sendAsClient(request, handler, pushes);
            entry.complete(response);
            response.whenComplete((result, failure) -> forget(entry));
            return response;
        } catch (RuntimeException | Error refused) {
            forget(entry);
            throw refused;
        }
    }

    private void forget(CompletableFuture<Future<?>> entry) {
        open.remove(entry);
        shutDownIfDrained();
    }

    @Override
    public WebSocket.Builder newWebSocketBuilder() {
        return client.newWebSocketBuilder();
    }

    /** The requests that wait are still sent. The JDK's {@code close} calls this, and then awaits the end. */
    public void shutdown() {
        isShutDown = true;
        shutDownIfDrained();
    }

    public void shutdownNow() {
        isShutDown = true;
        open.forEach(entry -> entry.thenAccept(response -> response.cancel(true)));
        callClients("shutdownNow");
        drained.countDown();
    }

    public boolean awaitTermination(Duration duration) throws InterruptedException {
        return drained.await(NANOSECONDS.convert(duration), NANOSECONDS);
    }

    public boolean isTerminated() {
        return drained.getCount() == 0;
    }

    private void shutDownIfDrained() {
        if (isShutDown && open.isEmpty()) {
            callClients("shutdown");
            drained.countDown();
        }
    }

    private void callClients(String method) {
        try {
            HttpClient.class.getMethod(method).invoke(client);
            HttpClient.class.getMethod(method).invoke(adapter.client());
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("cannot end the client", e);
        }
    }

    @Override
    public Optional<CookieHandler> cookieHandler() {
        return client.cookieHandler();
    }

    @Override
    public Optional<Duration> connectTimeout() {
        return client.connectTimeout();
    }

    @Override
    public Redirect followRedirects() {
        return client.followRedirects();
    }

    @Override
    public Optional<ProxySelector> proxy() {
        return client.proxy();
    }

    @Override
    public SSLContext sslContext() {
        return client.sslContext();
    }

    @Override
    public SSLParameters sslParameters() {
        return client.sslParameters();
    }

    @Override
    public Optional<Authenticator> authenticator() {
        return client.authenticator();
    }

    @Override
    public Version version() {
        return client.version();
    }

    @Override
    public Optional<Executor> executor() {
        return client.executor();
    }
}
