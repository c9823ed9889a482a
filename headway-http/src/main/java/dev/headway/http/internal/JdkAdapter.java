package dev.headway.http.internal;

import static java.util.Objects.requireNonNull;

import dev.headway.Scheduler;
import dev.headway.http.HttpStatusException;
import dev.headway.internal.AttemptControl;
import dev.headway.internal.Causes;
import dev.headway.task.Task;
import dev.headway.task.TaskContext;
import dev.headway.task.TaskOptions;
import dev.headway.task.Verdict;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Sends requests under the policy with the JDK's client. */
public final class JdkAdapter {
    /** So that all users of a client share one copy of it, and its connections. */
    private static final Map<HttpClient, HttpClient> WITHOUT_REDIRECTS =
            Collections.synchronizedMap(new WeakHashMap<>());

    private final HttpPolicy policy;
    private final HttpClient client;
    private final Redirects redirects;

    /** For a client that does not follow redirects, unless they are hidden. */
    public JdkAdapter(HttpPolicy policy, HttpClient client, Redirects redirects) {
        this.policy = policy;
        this.client = client;
        this.redirects = redirects;
    }

    /** Follows the redirects that the client would. */
    public static JdkAdapter of(HttpPolicy policy, HttpClient client) {
        Redirects redirects = redirectsOf(client);
        boolean staysAsItIs = redirects == Redirects.NEVER || redirects == Redirects.HIDDEN;
        return new JdkAdapter(policy, staysAsItIs ? client : withoutRedirects(client), redirects);
    }

    /** A subclass cannot be copied, so it goes on following redirects itself. */
    public static Redirects redirectsOf(HttpClient client) {
        if (client.followRedirects() == HttpClient.Redirect.NEVER) {
            return Redirects.NEVER;
        }
        if (!client.getClass().getModule().equals(HttpClient.class.getModule())) {
            return Redirects.HIDDEN;
        }
        return client.followRedirects() == HttpClient.Redirect.ALWAYS ? Redirects.ALWAYS : Redirects.NORMAL;
    }

    /** A copy of one of the JDK's own clients that follows no redirects. */
    public static HttpClient withoutRedirects(HttpClient client) {
        return WITHOUT_REDIRECTS.computeIfAbsent(client, original -> {
            HttpClient.Builder copy = HttpClient.newBuilder()
                    .version(original.version())
                    .sslContext(original.sslContext())
                    .sslParameters(original.sslParameters());
            original.authenticator().ifPresent(copy::authenticator);
            original.connectTimeout().ifPresent(copy::connectTimeout);
            original.cookieHandler().ifPresent(copy::cookieHandler);
            original.executor().ifPresent(copy::executor);
            original.proxy().ifPresent(copy::proxy);
            return copy.build();
        });
    }

    public <T extends @Nullable Object> Task<HttpResponse<T>> send(
            HttpRequest request, HttpResponse.BodyHandler<T> handler, TaskOptions options) {
        HttpCall call = newCall(request, options);
        return schedule(call, call.options(), request, attempt -> new HandlerReceiver<>(handler));
    }

    /** As a client does it: any status is a response, and what goes wrong on the way is an {@code IOException}. */
    <T extends @Nullable Object> CompletableFuture<HttpResponse<T>> sendAsClient(
            HttpRequest request,
            HttpResponse.BodyHandler<T> handler,
            HttpResponse.@Nullable PushPromiseHandler<T> pushes) {
        HttpCall call = newCall(request, RequestWithOptions.optionsOf(request));
        if (!JdkRequests.canBeSentAgain(request)) {
            call.sendBodyOnce();
        }
        AtomicReference<@Nullable ErrorResponse> lastError = new AtomicReference<>();
        AtomicReference<@Nullable ResponseBody> lastBody = new AtomicReference<>();
        Runnable discard = () -> Optional.ofNullable(lastBody.getAndSet(null))
                .ifPresent(body -> body.breakOff(new CancellationException("the response is of no use")));
        Task<HttpResponse<T>> task = schedule(call, call.options(), request, attempt -> {
            discard.run();
            return new ClientReceiver<>(handler, pushes, lastBody::set, lastError::set);
        });
        CompletableFuture<HttpResponse<T>> response = new CancellingFuture<>(task, discard);
        task.exceptionallyCompose(failure -> {
                    ErrorResponse error = lastError.get();
                    return error != null && error.failure().equals(failure)
                            ? error.deliver(call, handler)
                            : CompletableFuture.failedFuture(HttpFailures.forCaller(failure));
                })
                .whenComplete((result, failure) -> {
                    if (failure != null) {
                        discard.run();
                        response.completeExceptionally(Causes.unwrapCompletion(failure));
                    } else if (!response.complete(result)) {
                        discard.run();
                    }
                });
        // Also for a caller that gives up, as by orTimeout.
        response.whenComplete((result, failure) -> {
            if (failure != null) {
                task.cancel(true);
                discard.run();
            }
        });
        return response;
    }

    /** The one that sends. */
    HttpClient client() {
        return client;
    }

    public TaskOptions optionsFor(HttpRequest request, TaskOptions options) {
        return newCall(request, options).optionsForUsersTask();
    }

    public Task<Path> download(HttpRequest request, DownloadTarget target, TaskOptions options, HopObserver observer) {
        HttpCall call = newCall(request, options);
        PartialDownload partial = new PartialDownload(target);
        Task<Path> task = schedule(call, call.options(), request, observer, attempt -> {
            AttemptControl.of(attempt).beforeTaskCompletes(partial::close);
            return new Download(target, partial);
        });
        task.whenComplete((file, failure) -> partial.close());
        return task;
    }

    public <T extends @Nullable Object> Task<HttpResponse<T>> send(
            HttpRequest request, HttpResponse.BodyHandler<T> handler, TaskOptions options, HopObserver observer) {
        HttpCall call = newCall(request, options);
        return schedule(call, call.options(), request, observer, attempt -> new HandlerReceiver<>(handler));
    }

    public <T extends @Nullable Object> CompletableFuture<HttpResponse<T>> exchange(
            HttpRequest request, HttpResponse.BodyHandler<T> handler) {
        return exchangeInCurrentTask(request, () -> new HandlerReceiver<>(handler));
    }

    public CompletableFuture<Path> exchangeToFile(HttpRequest request, Path target) {
        return exchangeInCurrentTask(request, () -> new Download(target));
    }

    private HttpCall newCall(HttpRequest request, TaskOptions options) {
        return policy.newCall(
                request.method(),
                request.uri(),
                request.headers().map(),
                () -> JdkRequests.bodyInMemory(request),
                options,
                redirects);
    }

    private <R> Task<R> schedule(
            HttpCall call, TaskOptions options, HttpRequest request, Function<TaskContext, Receiver<R>> receiver) {
        return schedule(call, options, request, HopObserver.NONE, receiver);
    }

    private <R> Task<R> schedule(
            HttpCall call,
            TaskOptions options,
            HttpRequest request,
            HopObserver observer,
            Function<TaskContext, Receiver<R>> receiver) {
        Scheduler scheduler = policy.scheduler();
        return scheduler.addWithContext(
                attempt -> {
                    // After a redirect the scheduler drops the value, and calls this again.
                    Exchange<R> exchange = new Exchange<>(
                            client,
                            request,
                            call.begin(attempt),
                            receiver.apply(attempt),
                            observer,
                            attempt,
                            unused -> noValue());
                    CompletableFuture<R> outcome = observer.onBegin(AttemptControl.of(attempt), exchange);
                    exchange.start();
                    attempt.onCancel(exchange::discardResult);
                    options.timeout().ifPresent(timeout -> exchange.breakStreamAfter(timeout, scheduler.timeSource()));
                    return outcome;
                },
                options);
    }

    @SuppressWarnings("NullAway") // No caller sees it.
    private static <R> CompletableFuture<R> noValue() {
        return CompletableFuture.completedFuture(null);
    }

    private <R> CompletableFuture<R> exchangeInCurrentTask(HttpRequest request, Supplier<Receiver<R>> receiver) {
        AttemptControl attempt = TaskContext.current().map(AttemptControl::of).orElse(null);
        HttpCall call = newCall(
                request,
                attempt == null ? TaskOptions.options() : attempt.task().options());
        return exchange(call, request, receiver, attempt);
    }

    private <R> CompletableFuture<R> exchange(
            HttpCall call, HttpRequest request, Supplier<Receiver<R>> receiver, @Nullable AttemptControl attempt) {
        Hop hop;
        try {
            hop = call.beginWithoutTask(attempt);
        } catch (IOException | CancellationException notSent) {
            return CompletableFuture.failedFuture(notSent);
        }
        Exchange<R> exchange = new Exchange<>(
                client,
                request,
                hop,
                receiver.get(),
                HopObserver.NONE,
                attempt,
                redirected -> follow(redirected, call, request, receiver, attempt));
        exchange.start();
        if (attempt != null && attempt.isBlocking()) {
            // An attempt keeps its hooks to its end, and must not keep every response with them.
            AtomicReference<@Nullable Future<?>> running = new AtomicReference<>(exchange);
            attempt.onCancel(() -> Optional.ofNullable(running.get()).ifPresent(future -> future.cancel(true)));
            exchange.whenOver().whenComplete((over, failure) -> running.set(null));
        }
        return exchange;
    }

    /**
     * The user's function cannot be called again for the next hop, so that is a task of its own, which waits for its host. It
     * takes over the slot, and goes first since the user's timeout is running.
     */
    private <R> CompletableFuture<R> follow(
            Exchange<R> redirected,
            HttpCall call,
            HttpRequest request,
            Supplier<Receiver<R>> receiver,
            @Nullable AttemptControl attempt) {
        if (attempt == null || !EnclosingAttempt.of(attempt).hasOptionsForRequest() || attempt.isShutDown()) {
            return exchange(call, request, receiver, attempt);
        }
        TaskOptions options = call.options().withPriority(Integer.MAX_VALUE);
        HopObserver observer = new HopObserver() {
            @Override
            public <V> CompletableFuture<V> onBegin(AttemptControl nextAttempt, CompletableFuture<V> exchange) {
                redirected.continueIn((Exchange<V>) exchange);
                return exchange;
            }
        };
        Task<R> next = schedule(call, options, request, observer, unused -> receiver.get());
        attempt.releaseSlot();
        CompletableFuture<R> outcome =
                next.exceptionallyCompose(failure -> CompletableFuture.failedFuture(asJudged(failure)));
        outcome.whenComplete((result, failure) -> next.cancel(true));
        return outcome;
    }

    /** The next host's task has had the verdict. The first host must learn nothing from it. */
    private static Throwable asJudged(Throwable failure) {
        if (failure instanceof HttpStatusException status && status.response() instanceof Response<String> response) {
            ResponseVerdict given = requireNonNull(response.verdict());
            ResponseVerdict none =
                    new ResponseVerdict(Verdict.INCONCLUSIVE, given.pause(), false, true, given.detail());
            return new HttpStatusException(String.valueOf(status.getMessage()), response.withVerdict(none), null);
        }
        return failure;
    }
}
