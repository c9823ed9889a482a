package dev.headway.anthropic;

import com.anthropic.core.RequestOptions;
import com.anthropic.core.http.Headers;
import com.anthropic.core.http.HttpClient;
import com.anthropic.core.http.HttpRequest;
import com.anthropic.core.http.HttpRequestBody;
import com.anthropic.core.http.HttpResponse;
import com.anthropic.errors.AnthropicIoException;
import dev.headway.http.HttpRules;
import dev.headway.http.internal.BlockingCall;
import dev.headway.http.internal.BlockingCall.Reply;
import dev.headway.http.internal.HttpCall;
import dev.headway.http.internal.Redirects;
import dev.headway.task.TaskOptions;
import java.io.ByteArrayOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The SDK's client under the HTTP policy. */
final class LimitedClient implements HttpClient {
    private final HttpClient client;
    private final HttpRules rules;
    private final TaskOptions taskOptions;

    LimitedClient(HttpClient client, HttpRules rules, TaskOptions taskOptions) {
        this.client = client;
        this.rules = rules;
        this.taskOptions = taskOptions;
    }

    @Override
    public HttpResponse execute(HttpRequest request, RequestOptions options) {
        try {
            return new Response(newCall(request, sending -> replyOf(client.execute(request, options)))
                    .run());
        } catch (IOException e) {
            throw new AnthropicIoException(e.getMessage(), e);
        }
    }

    @Override
    public CompletableFuture<HttpResponse> executeAsync(HttpRequest request, RequestOptions options) {
        BlockingCall<HttpResponse> call = newCall(request, sending -> {
            CompletableFuture<HttpResponse> sent = client.executeAsync(request, options);
            sending.stopped().thenRun(() -> sent.cancel(true));
            return replyOf(sent.join());
        });
        CompletableFuture<HttpResponse> response = new CompletableFuture<>();
        call.start().whenComplete((reply, failure) -> {
            if (failure != null) {
                response.completeExceptionally(
                        failure instanceof IOException
                                ? new AnthropicIoException(failure.getMessage(), failure)
                                : failure);
            } else if (!response.complete(new Response(reply))) {
                new Response(reply).close();
            }
        });
        response.whenComplete((result, failure) -> {
            if (failure != null) {
                call.cancel();
            }
        });
        // The running call keeps its request, which must not keep a dropped response from the garbage collector.
        var pending = new WeakReference<>(response);
        cancellationOf(request)
                .whenComplete((nothing, cancelled) ->
                        Optional.ofNullable(pending.get()).ifPresent(future -> future.cancel(true)));
        return response;
    }

    /** The SDK does not cancel an interceptor's future. It tells of a cancel only through a member that is not in its API. */
    private static CompletableFuture<?> cancellationOf(HttpRequest request) {
        try {
            Object signal = HttpRequest.class
                    .getMethod("getCancellation$anthropic_java_core")
                    .invoke(request);
            return signal instanceof CompletableFuture<?> future ? future : new CompletableFuture<>();
        } catch (ReflectiveOperationException otherVersion) {
            return new CompletableFuture<>();
        }
    }

    private BlockingCall<HttpResponse> newCall(HttpRequest request, BlockingCall.Client<HttpResponse> sender) {
        // The API does not redirect. If it did, the SDK would follow unseen.
        HttpCall call = rules.policy()
                .newCall(
                        request.method().name(),
                        URI.create(request.url()),
                        mapOf(request.headers()),
                        () -> bytesOf(request),
                        taskOptions,
                        Redirects.NEVER);
        if (!request.body().map(HttpRequestBody::repeatable).orElse(true)) {
            call.sendBodyOnce();
        }
        return new BlockingCall<>(call, sender, () -> false);
    }

    private static byte[] bytesOf(HttpRequest request) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        request.body().filter(HttpRequestBody::repeatable).ifPresent(body -> body.writeTo(bytes));
        return bytes.toByteArray();
    }

    private static Reply<HttpResponse> replyOf(HttpResponse response) {
        InputStream body = new FilterInputStream(response.body()) {
            @Override
            public void close() {
                response.close();
            }
        };
        return new Reply<>(response, response.statusCode(), mapOf(response.headers()), body);
    }

    private static Map<String, List<String>> mapOf(Headers headers) {
        return headers.names().stream().collect(Collectors.toMap(Function.identity(), headers::values));
    }

    @Override
    public void close() {
        client.close();
    }

    private record Response(Reply<HttpResponse> reply) implements HttpResponse {
        @Override
        public int statusCode() {
            return reply.status();
        }

        @Override
        public Headers headers() {
            Headers.Builder headers = Headers.builder();
            reply.headers().forEach(headers::put);
            return headers.build();
        }

        @Override
        public InputStream body() {
            return reply.body();
        }

        @Override
        public void close() {
            try {
                reply.body().close();
            } catch (IOException e) {
                throw new AnthropicIoException(e.getMessage(), e);
            }
        }
    }
}
