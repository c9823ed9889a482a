package dev.headway.http.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.headway.http.HttpStatusException;
import dev.headway.internal.AttemptControl;
import dev.headway.internal.Causes;
import dev.headway.task.Task;
import dev.headway.task.TaskContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Sends a call with a client that blocks, and gives its body as a stream. Any status is a reply. The attempt that delivers a
 * body lasts until that has ended.
 *
 * @param <R> the client's type of response
 */
public final class BlockingCall<R> {
    /** Closing the body closes the response. */
    public record Reply<R>(R response, int status, Map<String, List<String>> headers, InputStream body) {}

    /**
     * One hop that a client is to send.
     *
     * @param silence to be reset as the request's body is written
     * @param stopped completes if the request or its response must be broken off
     * @param givenUp completes if the call has failed, and no attempt follows
     */
    public record Sending(Hop hop, SilenceTimer silence, CompletionStage<?> stopped, CompletionStage<?> givenUp) {}

    public interface Client<R> {
        Reply<R> send(Sending sending) throws IOException;
    }

    /** Some clients have no hook for a cancel, and must be asked. */
    private static final long POLL_MILLIS = 50;

    /** A reply without the caller's stream, which the call must not keep from the garbage collector. */
    private record Received<R>(R response, int status, Map<String, List<String>> headers, WatchedBody body) {
        Reply<R> forCaller() {
            return new Reply<>(response, status, headers, body.newStreamForCaller());
        }
    }

    private record Refusal<R>(HttpStatusException failure, Received<R> reply) {}

    private final HttpCall call;
    private final Client<R> client;
    private final BooleanSupplier isCancelled;
    private final CompletableFuture<Received<R>> result = new CompletableFuture<>();
    private final CompletableFuture<Boolean> givenUp = new CompletableFuture<>();
    private final AtomicReference<@Nullable Refusal<R>> lastRefusal = new AtomicReference<>();

    /** The last argument says whether the caller has cancelled the call by the client's own means. */
    public BlockingCall(HttpCall call, Client<R> client, BooleanSupplier isCancelled) {
        this.call = call;
        this.client = client;
        this.isCancelled = isCancelled;
    }

    /** Waits without a thread, and sends on a pool's. */
    public CompletableFuture<Reply<R>> start() {
        CompletableFuture<Reply<R>> reply = new CompletableFuture<>();
        result.whenComplete((received, failure) -> {
            if (failure == null) {
                reply.complete(received.forCaller());
            } else {
                reply.completeExceptionally(failure);
            }
        });
        schedule(Exchange.CALLBACKS);
        return reply;
    }

    /** Waits and sends on this thread. */
    public Reply<R> run() throws IOException {
        BlockingQueue<Runnable> inbox = new LinkedBlockingQueue<>();
        Task<?> task = schedule(inbox::add);
        result.whenComplete((reply, failure) -> inbox.add(() -> {}));
        try (AttemptControl.Wait wait = HttpCall.beginWait(task)) {
            while (!result.isDone()) {
                Optional.ofNullable(inbox.poll(POLL_MILLIS, MILLISECONDS)).ifPresent(Runnable::run);
                if (isCancelled.getAsBoolean()) {
                    cancel();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            result.completeExceptionally(new InterruptedIOException("interrupted"));
        } catch (IllegalStateException deadlock) {
            result.completeExceptionally(deadlock);
        }
        try {
            return result.join().forCaller();
        } catch (CompletionException e) {
            Throwable failure = Causes.unwrapCompletion(e);
            if (failure instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            if (failure instanceof Error error) {
                throw error;
            }
            throw failure instanceof IOException io ? io : new IOException(failure);
        }
    }

    /** Also breaks off a body that is being read. */
    public void cancel() {
        result.completeExceptionally(new IOException("Canceled"));
        givenUp.complete(true);
    }

    /** For callbacks, which must not run on a thread that is cancelling or starting another call. */
    public static Executor callbacks() {
        return Exchange.CALLBACKS;
    }

    private Task<?> schedule(Executor executor) {
        Task<?> task =
                call.policy.scheduler().addWithContext(context -> new Attempt(context, executor), call.options());
        task.whenComplete((nothing, failure) -> {
            Refusal<R> last = lastRefusal.get();
            if (last != null && last.failure().equals(failure) && result.complete(last.reply())) {
                return;
            }
            if (failure != null) {
                result.completeExceptionally(HttpFailures.forCaller(failure));
                givenUp.complete(true);
            }
        });
        result.whenComplete((reply, failure) -> {
            if (failure != null) {
                givenUp.complete(true);
            }
        });
        givenUp.thenRun(() -> {
            task.cancel(true);
            closeLastRefusal();
        });
        return task;
    }

    private void closeLastRefusal() {
        Optional.ofNullable(lastRefusal.getAndSet(null))
                .ifPresent(last -> last.reply().body().close());
    }

    /** Completes when the client has let go of the request, since the slot is free from then on. */
    private final class Attempt extends CompletableFuture<Boolean> {
        private final TaskContext context;
        private final AtomicBoolean isClaimed = new AtomicBoolean();
        private final CompletableFuture<IOException> stopped = new CompletableFuture<>();

        Attempt(TaskContext context, Executor executor) {
            this.context = context;
            context.onCancel(
                    () -> stopped.complete(new InterruptedIOException("the request was cancelled or has timed out")));
            stopped.thenRun(this::withdraw);
            result.whenComplete((reply, failure) -> withdraw());
            executor.execute(() -> {
                if (!isClaimed.getAndSet(true)) {
                    run();
                }
            });
        }

        private void withdraw() {
            if (!isClaimed.getAndSet(true)) {
                completeExceptionally(new CancellationException("the caller has left"));
            }
        }

        @Override
        public boolean cancel(boolean mayInterruptIfRunning) {
            return false;
        }

        private void run() {
            closeLastRefusal();
            try {
                Hop hop = call.begin(context);
                SilenceTimer silence = hop.watchSilence(this::onSilence);
                whenComplete((nothing, failure) -> silence.stop());
                receive(hop, send(hop, silence), silence);
            } catch (Throwable failure) {
                if (isCancelled.getAsBoolean() || Thread.currentThread().isInterrupted()) {
                    // First, so that it is neither retried nor held against the server.
                    result.completeExceptionally(failure);
                }
                completeExceptionally(failure);
            }
        }

        /** It does not wait for the client, which may learn only from the call's end that it is to stop. */
        private void onSilence(IOException silence) {
            stopped.complete(silence);
            completeExceptionally(silence);
        }

        private Reply<R> send(Hop hop, SilenceTimer silence) throws Throwable {
            try {
                return client.send(new Sending(hop, silence, stopped, givenUp));
            } catch (IOException | RuntimeException thrown) {
                throw hop.onFailure(stopped.isDone() ? stopped.join() : thrown);
            }
        }

        private void receive(Hop hop, Reply<R> reply, SilenceTimer silence) throws IOException {
            WatchedBody body = new WatchedBody(reply.body(), silence, stopped);
            try {
                if (hop.onBody(body.peek(hop.onHeaders(reply.status(), reply.headers()))) == Hop.Next.DELIVER) {
                    deliver(hop, reply, body);
                } else {
                    body.close();
                    complete(true);
                }
            } catch (HttpStatusException refusal) {
                var headers = call.headersForCaller(reply.headers());
                lastRefusal.set(
                        new Refusal<>(refusal, new Received<>(reply.response(), reply.status(), headers, body)));
                if (givenUp.isDone()) {
                    closeLastRefusal();
                }
                throw refusal;
            } catch (IOException | RuntimeException | Error failure) {
                body.close();
                throw failure;
            }
        }

        private void deliver(Hop hop, Reply<R> reply, WatchedBody body) throws IOException {
            AttemptControl.of(context).forbidRetry();
            if (stopped.isDone()) {
                throw stopped.join();
            }
            stopped.thenAccept(this::completeExceptionally);
            body.showTo(hop, failure -> {
                if (failure == null || isCancelled.getAsBoolean()) {
                    complete(true);
                } else {
                    completeExceptionally(hop.onFailure(failure));
                }
            });
            if (!result.complete(new Received<>(reply.response(), reply.status(), reply.headers(), body))) {
                body.close();
            }
        }
    }
}
