package dev.headway.okhttp;

import static dev.headway.okhttp.PolicyTest.CLIENT;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.headway.http.suite.ClientSuite;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import okhttp3.Call;
import okhttp3.MediaType;
import okhttp3.OkHttpClient;
import okhttp3.Request;
import okhttp3.RequestBody;
import okhttp3.Response;
import okhttp3.WebSocket;
import okhttp3.WebSocketListener;
import okio.AsyncTimeout;
import okio.BufferedSink;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class ClientTest {
    abstract static class OfOkHttp extends ClientSuite {
        abstract Call.Factory limit(OkHttpClient client);

        static Request.Builder to(URI uri) {
            return new Request.Builder().url(uri.toString());
        }

        @Override
        protected Answer get(URI uri) throws IOException {
            Response response = limit(CLIENT).newCall(to(uri).build()).execute();
            return new Answer(response.code(), response.body().byteStream());
        }

        @Override
        protected int postOnce(URI uri) throws IOException {
            RequestBody once = new RequestBody() {
                @Override
                public MediaType contentType() {
                    return null;
                }

                @Override
                public void writeTo(BufferedSink sink) throws IOException {
                    sink.writeUtf8("once");
                }

                @Override
                public boolean isOneShot() {
                    return true;
                }
            };
            try (Response response =
                    limit(CLIENT).newCall(to(uri).post(once).build()).execute()) {
                return response.code();
            }
        }

        @Override
        protected Runnable start(URI uri) {
            Call call = limit(CLIENT).newCall(to(uri).build());
            PolicyTest.enqueue(call);
            return call::cancel;
        }

        @Test
        void aResponseThatIsDroppedWithoutClosingGivesItsSlotBack() throws IOException {
            assertThat(get(uri()).status()).isEqualTo(200);
            awaitUntil(() -> {
                System.gc();
                return scheduler.stats().running() == 0;
            });
        }

        @Test
        void waitingDoesNotUseUpTheTimeoutOfAModelsCall() {
            Duration timeout = Duration.ofSeconds(1);
            scheduler.pause();
            Request request = to(uri().resolve("/v1/embeddings"))
                    .post(RequestBody.create("{\"model\":\"m\",\"input\":\"a\"}", null))
                    .build();
            Call call = limit(CLIENT.newBuilder().callTimeout(timeout).build()).newCall(request);
            var reply = PolicyTest.enqueue(call);
            awaitUntil(() -> scheduler.stats().waiting() == 1);

            // OkHttp's timeouts fire in their order, so the call's would have come before this one.
            CompletableFuture<Boolean> hasPassed = new CompletableFuture<>();
            AsyncTimeout later = new AsyncTimeout() {
                @Override
                protected void timedOut() {
                    hasPassed.complete(true);
                }
            };
            later.timeout(timeout.toMillis(), TimeUnit.MILLISECONDS);
            later.enter();
            hasPassed.join();
            call.timeout().timeout(1, TimeUnit.HOURS); // The attempt itself may be slow.
            scheduler.resume();
            assertThat(reply.join().status()).isEqualTo(200);
        }
    }

    @Nested
    class Factory extends OfOkHttp {
        @Override
        Call.Factory limit(OkHttpClient client) {
            return new LimitedCallFactory(client, scheduler);
        }

        @Test
        void aCredentialThatAnInterceptorAddsStaysWithItsOrigin() throws IOException {
            HttpServer origin =
                    HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
            origin.createContext("/", exchange -> {
                exchange.getResponseHeaders().set("Location", uri().toString());
                exchange.sendResponseHeaders(302, -1);
                exchange.close();
            });
            origin.start();
            OkHttpClient signing = CLIENT.newBuilder()
                    .addInterceptor(chain -> chain.proceed(chain.request()
                            .newBuilder()
                            .header("Authorization", "secret")
                            .build()))
                    .build();
            Request request = to(URI.create(
                            "http://127.0.0.1:" + origin.getAddress().getPort()))
                    .build();
            try (Response response = limit(signing).newCall(request).execute()) {
                assertThat(response.code()).isEqualTo(200);
                assertThat(response.networkResponse().request().header("Authorization"))
                        .isNull();
            } finally {
                origin.stop(0);
            }
        }
    }

    @Nested
    class Interceptor extends OfOkHttp {
        @Override
        OkHttpClient limit(OkHttpClient client) {
            return client.newBuilder()
                    .addInterceptor(new LimitedInterceptor(scheduler))
                    .build();
        }

        @Test
        void aWebSocketDoesNotWait() {
            scheduler.pause();
            CompletableFuture<Integer> status = new CompletableFuture<>();
            limit(CLIENT).newWebSocket(to(uri()).build(), new WebSocketListener() {
                @Override
                public void onFailure(WebSocket socket, Throwable notUpgraded, Response response) {
                    status.complete(response.code());
                }
            });
            assertThat(status.join()).isEqualTo(200);
        }
    }
}
