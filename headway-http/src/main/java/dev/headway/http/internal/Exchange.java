package dev.headway.http.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.headway.http.HttpStatusException;
import dev.headway.internal.AttemptControl;
import dev.headway.internal.Causes;
import dev.headway.task.TaskContext;
import dev.headway.time.TimeSource;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * Sends one hop with the JDK's client. It fails only once the connection is closed and the receiver has cleaned up, since its
 * task's slot is free from then on.
 */
final class Exchange<R> extends CompletableFuture<R> {
    /** Handlers and callbacks may block, which on the client's threads would hold up other requests. */
    static final Executor CALLBACKS = Executors.newCachedThreadPool(work -> {
        Thread thread = new Thread(work, "headway-http");
        thread.setDaemon(true);
        return thread;
    });

    private final HttpClient client;
    private final HttpRequest original;
    private final Hop hop;
    private final Receiver<R> receiver;
    private final HopObserver observer;

    /** The attempt whose slot a streamed body holds. */
    private final @Nullable TaskContext attempt;

    /** Gives the outcome after a redirect. */
    private final Function<Exchange<R>, CompletableFuture<R>> nextHop;

    /** The response, a failure and a cancel race to set this. The winner alone finishes or discards the receiver. */
    private final AtomicBoolean decided = new AtomicBoolean();

    // Futures, so that what begins after a cancel is stopped as well.
    private final CompletableFuture<Future<?>> sending = new CompletableFuture<>();
    private final CompletableFuture<ResponseBody> body = new CompletableFuture<>();
    private final CompletableFuture<Future<?>> following = new CompletableFuture<>();

    /** The latest exchange of a task that has taken over after a redirect. Its body outlives that task. */
    private volatile @Nullable Exchange<?> successor;

    private volatile boolean unwanted;

    /** Whether the receiver has taken over the body of an error. */
    private volatile boolean isKept;

    Exchange(
            HttpClient client,
            HttpRequest original,
            Hop hop,
            Receiver<R> receiver,
            HopObserver observer,
            @Nullable TaskContext attempt,
            Function<Exchange<R>, CompletableFuture<R>> nextHop) {
        this.client = client;
        this.original = original;
        this.hop = hop;
        this.receiver = receiver;
        this.observer = observer;
        this.attempt = attempt;
        this.nextHop = nextHop;
    }

    void start() {
        step(() -> {
            receiver.open();
            send(observer.adapt(JdkRequests.forHop(original, hop)));
        });
        // Completion from outside, as by orTimeout, stops the work too.
        whenComplete((result, failure) -> {
            if (!decided.get() || failure != null) {
                cancel(true);
            }
        });
    }

    private void send(HttpRequest request) {
        SilenceTimer silence = hop.watchSilence(request.timeout(), this::onSilence);
        whenOver().whenComplete((over, failure) -> silence.stop());
        AtomicReference<HttpResponse.@Nullable ResponseInfo> head = new AtomicReference<>();
        HttpResponse.BodyHandler<ResponseBody> handler = info -> {
            boolean hasBody = Framing.hasBody(request.method(), info.statusCode());
            ResponseBody arriving =
                    new ResponseBody(hasBody ? Framing.declaredLength(info.headers()) : OptionalLong.empty(), silence);
            head.set(info);
            body.complete(arriving);
            return arriving;
        };
        HttpRequest watched = JdkRequests.withProgress(receiver.adapt(request), silence::reset);
        @SuppressWarnings("unchecked") // Pushed responses go to the caller's handlers, and never meet ours.
        var pushes = (HttpResponse.PushPromiseHandler<ResponseBody>) receiver.pushes();
        CompletableFuture<HttpResponse<ResponseBody>> sent =
                pushes == null ? client.sendAsync(watched, handler) : client.sendAsync(watched, handler, pushes);
        sending.complete(sent);
        sent.whenCompleteAsync(
                (response, failure) -> step(() -> onSent(request, head.get(), response, failure)), CALLBACKS);
    }

    /** If the body breaks early, the client reports only that, though the headers have come. */
    private void onSent(
            HttpRequest request,
            HttpResponse.@Nullable ResponseInfo head,
            @Nullable HttpResponse<?> response,
            @Nullable Throwable failure)
            throws IOException {
        if (head == null) {
            fail(requireNonNull(failure));
            return;
        }
        ResponseBody arriving = body.join();
        if (failure != null) {
            arriving.onError(Causes.unwrapCompletion(failure));
        }
        Optional<SSLSession> session = response == null ? Optional.empty() : response.sslSession();
        HttpRequest last = response == null || response.previousResponse().isEmpty() ? request : response.request();
        int wanted = hop.onHeaders(
                new Response<>(() -> last, head.statusCode(), head.headers(), head.version(), session, null, "", null));
        boolean isUseless = !receiver.accepts(head.statusCode());
        CompletableFuture<byte[]> start =
                arriving.readStart(isUseless && wanted == 0 ? Response.MAX_ERROR_BYTES : wanted);
        if (start.isDone()) {
            onStart(request, arriving, start.join());
        } else {
            start.thenAcceptAsync(bytes -> step(() -> onStart(request, arriving, bytes)), CALLBACKS);
        }
    }

    private void onStart(HttpRequest request, ResponseBody arriving, byte[] start) throws IOException {
        Hop.Next next;
        try {
            next = hop.onBody(start, receiver);
        } catch (IOException judged) {
            abort(() -> {
                isKept = judged instanceof HttpStatusException
                        && receiver.keep(new ErrorResponse(judged, request, hop.response(), arriving));
                return judged;
            });
            return;
        }
        if (next == Hop.Next.REDIRECT) {
            observer.onRedirect(hop.response());
            goOn();
            return;
        }
        arriving.showTo(hop);
        receiver.read(request, hop.response(), arriving)
                .whenCompleteAsync((isUsable, failure) -> step(() -> onRead(arriving, isUsable, failure)), CALLBACKS);
    }

    private void onRead(ResponseBody arriving, Boolean isUsable, @Nullable Throwable failure) {
        if (failure != null) {
            fail(failure);
        } else if (unwanted) {
            cancel(true);
        } else if (!isUsable) {
            hop.goOn();
            goOn();
        } else if (decided.compareAndSet(false, true)) {
            try {
                if (attempt != null && !arriving.whenOver().isDone()) {
                    Runnable drop = () -> arriving.breakOff(new CancellationException("its task's result was dropped"));
                    AttemptControl.of(attempt).holdSlotsUntil(arriving.whenOver(), drop);
                }
                if (!complete(receiver.finish())) {
                    cancel(true);
                }
            } catch (IOException | RuntimeException notFinished) {
                completeExceptionally(cleanUp(hop.onFailure(notFinished)));
            }
        }
    }

    private void goOn() {
        if (!decided.compareAndSet(false, true)) {
            return;
        }
        cleanUp(new CancellationException("the response is of no use"));
        try {
            CompletableFuture<R> next = nextHop.apply(this);
            following.complete(next);
            next.whenComplete((result, failure) -> {
                if (failure == null) {
                    complete(result);
                } else {
                    completeExceptionally(Causes.unwrapCompletion(failure));
                }
            });
        } catch (RuntimeException refused) {
            completeExceptionally(refused);
        }
    }

    /** An error's status stands even if its page never ends. */
    private void onSilence(HttpTimeoutException silence) {
        if (body.isDone()) {
            body.join().breakOff(silence);
        } else {
            fail(silence);
        }
    }

    private interface Step {
        void run() throws IOException;
    }

    private void step(Step step) {
        try {
            if (!decided.get()) {
                step.run();
            }
        } catch (Throwable failure) {
            fail(failure);
        }
    }

    /** Lets the request run on, but keeps nothing of it. */
    void discardResult() {
        unwanted = true;
        thenRun(() -> cancel(true));
    }

    /** Completes when this has failed, or has succeeded and no more of its body will arrive. */
    CompletableFuture<?> whenOver() {
        return thenCompose(result -> requireNonNullElse(successor, this).body).thenCompose(ResponseBody::whenOver);
    }

    void continueIn(Exchange<?> next) {
        successor = next;
    }

    /** Carries a timeout on to a body that is still arriving after the response has been handed out. */
    void breakStreamAfter(Duration timeout, TimeSource time) {
        Runnable breakOff = () -> thenCompose(result -> body)
                .thenAccept(
                        stream -> stream.breakOff(new HttpTimeoutException("the body exceeded its task's timeout")));
        TimeSource.Alarm alarm = time.schedule(NANOSECONDS.convert(timeout), () -> time.execute(breakOff));
        whenOver().whenComplete((over, failure) -> alarm.cancel());
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        CancellationException cancellation = new CancellationException("the request was cancelled");
        if (!abort(() -> cancellation) && !isKept) {
            // A timeout has crossed the response, so nobody will read a streamed body.
            body.thenAccept(stream -> stream.breakOff(cancellation));
            following.thenAccept(next -> next.cancel(true));
            Optional.ofNullable(successor).ifPresent(next -> next.cancel(true));
        }
        return isCancelled();
    }

    private void fail(Throwable failure) {
        abort(() -> hop.onFailure(failure));
    }

    /** Returns false if the outcome is already decided. */
    private boolean abort(Supplier<Throwable> reason) {
        if (!decided.compareAndSet(false, true)) {
            return false;
        }
        sending.thenAccept(response -> response.cancel(true));
        completeExceptionally(cleanUp(reason.get()));
        return true;
    }

    private Throwable cleanUp(Throwable reason) {
        if (!isKept) {
            body.thenAccept(stream -> stream.breakOff(reason));
        }
        try {
            receiver.discard(reason);
        } catch (IOException | RuntimeException leftOver) {
            reason.addSuppressed(leftOver);
        }
        return reason;
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
        return new CancellingFuture<>(this, () -> {});
    }
}
