package dev.headway.anthropic;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.anthropic.client.AnthropicClient;
import com.anthropic.client.okhttp.AnthropicOkHttpClient;
import com.sun.net.httpserver.HttpServer;
import dev.headway.Scheduler;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DroppedResponseTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @SuppressWarnings("MustBeClosedChecker") // That mistake is what is tested.
    void givesItsSlotBack(boolean isAsync) throws Exception {
        HttpServer server =
                HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.close();
        });
        server.start();
        Scheduler scheduler = new Scheduler(1);
        AnthropicClient claude = AnthropicOkHttpClient.builder()
                .baseUrl("http://127.0.0.1:" + server.getAddress().getPort())
                .apiKey("key")
                .proxy(Proxy.NO_PROXY)
                .addInterceptor(new LimitedAnthropicInterceptor(scheduler))
                .build();
        try {
            int status = isAsync
                    ? claude.async()
                            .models()
                            .withRawResponse()
                            .list()
                            .get(20, SECONDS)
                            .statusCode()
                    : claude.models().withRawResponse().list().statusCode();
            assertThat(status).isEqualTo(200);
            while (scheduler.stats().running() > 0) {
                assertThat(Thread.interrupted()).as("the test has timed out").isFalse();
                System.gc();
            }
        } finally {
            claude.close();
            server.stop(0);
        }
    }
}
