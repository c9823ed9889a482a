package dev.headway.spring;

import dev.headway.Scheduler;
import dev.headway.http.HttpStatusException;
import dev.headway.http.internal.Hop;
import dev.headway.http.internal.HttpCall;
import dev.headway.http.internal.SilenceTimer;
import dev.headway.task.Task;
import dev.headway.task.TaskContext;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.URI;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpResponse;

/**
 * One request of a {@code RestClient}. Its slot must outlast the interceptor's call, so it is an asynchronous task, whose
 * attempts are handed to the calling thread.
 */
final class BlockingExchange {
    private final HttpCall call;
    private final Map<String, Object> attributes;
    private final byte[] body;
    private final InterceptorChain chain;

    /** An empty one says that the task has ended. */
    private final BlockingQueue<Optional<AttemptStage>> attempts = new LinkedBlockingQueue<>();

    private final CompletableFuture<Boolean> returned = new CompletableFuture<>();

    /** The latest response with an error status, and the failure that stood for it. */
    private @Nullable ClientHttpResponse errorResponse;

    private @Nullable HttpStatusException errorStatus;

    BlockingExchange(HttpCall call, Map<String, Object> attributes, byte[] body, InterceptorChain chain) {
        this.call = call;
        this.attributes = attributes;
        this.body = body;
        this.chain = chain;
    }

    ClientHttpResponse run(Scheduler scheduler) throws IOException {
        try (RequestThreads.Call blocked = new RequestThreads.Call(scheduler, call.options())) {
            return await(scheduler.addWithContext(this::handOver, blocked.options()), blocked);
        }
    }

    private ClientHttpResponse await(Task<?> task, RequestThreads.Call blocked) throws IOException {
        task.handle((nothing, failure) -> attempts.add(Optional.empty()));
        try {
            for (Optional<AttemptStage> stage = attempts.take(); stage.isPresent(); stage = attempts.take()) {
                blocked.endWait();
                ClientHttpResponse response = stage.get().begin() ? attempt(stage.get(), task) : null;
                if (response != null) {
                    return response;
                }
            }
            Throwable failure = task.failure().orElseThrow();
            blocked.requireNotRefused(failure);
            return finalResponse(failure);
        } catch (InterruptedException e) {
            task.cancel(true);
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("the calling thread was interrupted");
        } finally {
            returned.complete(true);
        }
    }

    private AttemptStage handOver(TaskContext attempt) {
        AttemptStage stage = new AttemptStage(attempt);
        returned.thenRun(stage::withdraw);
        attempts.add(Optional.of(stage));
        return stage;
    }

    /** Returns null if the attempt has failed, or was redirected. */
    private @Nullable ClientHttpResponse attempt(AttemptStage stage, Task<?> task) throws InterruptedException {
        LimitedResponse response = null;
        try {
            Hop hop = call.begin(stage.attempt());
            response = send(hop, stage);
            int wanted = hop.onHeaders(response.getStatusCode().value(), HttpCalls.toMap(response.getHeaders()));
            if (hop.onBody(response.peek(wanted)) == Hop.Next.DELIVER) {
                return response.deliver(hop);
            }
            response.discard();
        } catch (IOException | RuntimeException | Error failure) {
            boolean interrupted = Thread.interrupted();
            if (interrupted) {
                task.cancel(true); // First, so that it is neither retried nor held against the server.
            }
            if (response != null && failure instanceof HttpStatusException status) {
                errorResponse = response.keepOnlyPeekedBody();
                errorStatus = status;
            }
            if (response != null) {
                response.fail(failure);
            } else {
                stage.completeExceptionally(failure);
            }
            if (interrupted) {
                throw new InterruptedException();
            }
        }
        return null;
    }

    private LimitedResponse send(Hop hop, AttemptStage stage) throws IOException {
        Transport transport = new Transport(hop);
        CompletableFuture<IOException> stopped = new CompletableFuture<>();
        Interruption interruption = new Interruption();
        stopped.thenRun(() -> {
            interruption.deliver();
            inBackground(transport::abort);
        });
        stage.attempt().onCancel(() -> stopped.complete(LimitedResponse.cancellation()));
        SilenceTimer silence = hop.watchSilence(stopped::complete);
        stage.handle((nothing, failure) -> {
            silence.stop();
            return stage;
        });
        try {
            HttpRequest request = new HopRequest(hop, attributes);
            ClientHttpResponse response =
                    chain.forHop(hop, transport).execute(request, hop.hasBody() ? body : new byte[0]);
            return new LimitedResponse(response, stage, transport, silence, stopped);
        } catch (IOException | RuntimeException thrown) {
            throw rethrow(hop.onFailure(stopped.isDone() ? stopped.join() : thrown));
        } finally {
            interruption.end();
        }
    }

    /** Some clients block while they close, which a hook must not. */
    static void inBackground(Runnable closing) {
        Thread closer = new Thread(closing, "headway-request-closer");
        closer.setDaemon(true);
        closer.start();
    }

    private ClientHttpResponse finalResponse(Throwable failure) throws IOException {
        if (errorResponse != null && failure.equals(errorStatus)) {
            return errorResponse;
        }
        throw rethrow(failure);
    }

    /** Throws an unchecked failure, and returns any other as an {@code IOException}. */
    private static IOException rethrow(Throwable failure) {
        if (failure instanceof RuntimeException unchecked) {
            throw unchecked;
        }
        if (failure instanceof Error error) {
            throw error;
        }
        return failure instanceof IOException io ? io : new IOException(failure.getMessage(), failure);
    }

    /** A request of its own for each attempt, so that what a later interceptor adds does not pile up. */
    private record HopRequest(
            HttpMethod getMethod, URI getURI, HttpHeaders getHeaders, Map<String, Object> getAttributes)
            implements HttpRequest {
        HopRequest(Hop hop, Map<String, Object> attributes) {
            this(
                    HttpMethod.valueOf(hop.method()),
                    hop.uri(),
                    HttpCalls.headersOf(hop),
                    new LinkedHashMap<>(attributes));
        }
    }

    /** An interrupt that reaches this thread only while it sends. */
    private static final class Interruption {
        private final Thread thread = Thread.currentThread();
        private boolean ended;
        private boolean delivered;

        @SuppressWarnings("Interruption")
        synchronized void deliver() {
            if (!ended) {
                delivered = true;
                thread.interrupt();
            }
        }

        synchronized void end() {
            ended = true;
            if (delivered) {
                Thread.interrupted();
            }
        }
    }
}
