package dev.headway.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headway.Key;
import dev.headway.Scheduler;
import dev.headway.limit.KeyLimits;
import dev.headway.task.QueueFullException;
import dev.headway.task.TaskOptions;
import dev.headway.time.VirtualTime;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.reactive.function.client.WebClient;

/** A service on a real server: what its callers and the person on call see. */
@Tag(Apps.ALSO_ON_BOOT_3)
class ServiceTest {
    @EnableAutoConfiguration
    @Import({Calls.class, HandledCalls.class})
    static class Application {
        @Bean
        VirtualTime time() {
            return new VirtualTime();
        }

        @Bean
        SchedulerCustomizer onVirtualTime(VirtualTime time) {
            return (name, builder) -> {
                if (name.equals("timed")) {
                    builder.timeSource(time);
                }
            };
        }
    }

    @RestController
    static class Calls {
        private final BeanFactory beans;

        Calls(BeanFactory beans) {
            this.beans = beans;
        }

        @GetMapping("/add/{scheduler}/{key}")
        public CompletableFuture<String> add(@PathVariable String scheduler, @PathVariable String key) {
            return beans.getBean(scheduler, Scheduler.class).add(() -> completedFuture("ok"), key(key));
        }

        @GetMapping("/method/{tenant}")
        @Limited(value = "partner", key = "#tenant")
        public String method(@PathVariable String tenant) {
            return "ok";
        }

        @GetMapping("/client/{host}")
        public String client(@PathVariable String host) {
            return beans.getBean(RestClient.Builder.class)
                    .build()
                    .get()
                    .uri("http://" + host)
                    .retrieve()
                    .body(String.class);
        }

        @GetMapping("/foreign")
        public String foreign() {
            throw new RejectedExecutionException();
        }
    }

    @RestController
    static class HandledCalls {
        @GetMapping("/handled")
        public String refuse() {
            throw new QueueFullException("full", "acme", null);
        }

        @ExceptionHandler(RejectedExecutionException.class)
        public String handle() {
            return "a fallback";
        }
    }

    private static TaskOptions key(String key) {
        return TaskOptions.options().withKey(key);
    }

    private static String answer(HttpResponse<String> response) {
        return response.statusCode() + " "
                + response.headers().firstValue("Retry-After").orElse("-");
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class OnAnyServer {
        RunningApp app;

        abstract WebApplicationType type();

        @BeforeAll
        @Timeout(180)
        void start() {
            app = new RunningApp(
                    Application.class,
                    type(),
                    "server.tomcat.threads.max=12",
                    "management.endpoints.web.exposure.include=headway",
                    "management.endpoint.headway.access=unrestricted",
                    "headway.schedulers.partner.http-clients=true",
                    "headway.schedulers.partner.plans.paid.max-concurrency=9",
                    "headway.schedulers.full.max-waiting=0",
                    "headway.schedulers.timed.max-wait=10s",
                    "headway.schedulers.timed.shutdown-grace=0s",
                    "headway.schedulers.timed.per-key.rate-limits=1/m",
                    "headway.schedulers.timed.keys.small.rate-limits=1/m",
                    "headway.schedulers.timed.keys.small.max-waiting=0",
                    "headway.schedulers.timed.breaker-per-key.failures=1",
                    "headway.schedulers.timed.breaker-per-key.open-for=5m",
                    "headway.schedulers.timed.breaker-per-key.failing-fast=true");
        }

        @AfterAll
        void stop() {
            app.close();
        }

        @Test
        void aKeysFullQueueIsA429() {
            assertThat(answer(app.get("/add/timed/small"))).isEqualTo("200 -");
            assertThat(answer(app.get("/add/timed/small"))).isEqualTo("429 60");
        }

        @Test
        void theSchedulersFullQueueAndItsEndAreA503() {
            app.scheduler("full").pause();
            assertThat(answer(app.get("/add/full/acme"))).isEqualTo("503 1");
            app.scheduler("full").shutdown();
            assertThat(answer(app.get("/add/full/acme"))).isEqualTo("503 1");
        }

        @Test
        void aCallThatWaitsForItsKeyIsShownAndThenRefused() {
            app.get("/add/timed/busy");
            var waiting = app.send("GET", "/add/timed/busy", "");
            Apps.await(() -> app.scheduler("timed").key("busy").waiting() == 1);
            assertThat(app.get("/actuator/headway/timed").body())
                    .containsPattern(
                            "\"name\":\"busy\".*\"KEY_RATE\",\"waitingSince\":\"2[^\"]+Z\",\"waitingUntil\":\"2");

            app.context.getBean(VirtualTime.class).advance(Duration.ofSeconds(10));
            assertThat(answer(waiting.join())).isEqualTo("429 50");
        }

        @Test
        void anOpenBreakerIsShownAndIsA503() {
            app.scheduler("timed").add(() -> CompletableFuture.failedFuture(new IOException()), key("broken"));
            assertThat(answer(app.get("/add/timed/broken"))).isEqualTo("503 300");
            assertThat(app.get("/actuator/headway/timed").body()).contains("\"keysWithOpenBreaker\":[\"broken\"]");
        }

        @Test
        void theApplicationKeepsItsOwnHandlersAndExceptions() {
            assertThat(app.get("/handled").body()).isEqualTo("a fallback");
            assertThat(answer(app.get("/foreign"))).isEqualTo("500 -");
        }

        private HttpResponse<String> change(String fields) {
            return app.send("POST", "/actuator/headway/partner", "{\"key\":\"host:443/model\"," + fields + "}")
                    .join();
        }

        @Test
        void theEndpointPausesAKeyAndChangesItsLimits() {
            String path = "/actuator/headway/partner";
            var key = app.scheduler("partner").key("host:443/model");
            assertThat(change("\"paused\":true").body()).contains("\"paused\":true");
            assertThat(key.isPaused()).isTrue();
            change("\"plan\":\"paid\"");
            change("\"rateLimits\":\"5/s, 9/m\",\"paused\":false");
            assertThat(app.get(path + "?key=host:443/model").body())
                    .contains(
                            "\"paused\":false",
                            "\"maxConcurrency\":9",
                            "[\"5 starts per PT1S\",\"9 starts per PT1M\"]");

            for (String senseless :
                    List.of("\"pause\":true", "\"plan\":\"gold\"", "\"maxConcurrency\":0,\"paused\":true")) {
                assertThat(change(senseless).statusCode()).isEqualTo(400);
            }
            assertThat(key.isPaused()).isFalse();
            app.send("DELETE", path + "?key=host:443/model", "").join();
            assertThat(key.limits()).isEqualTo(KeyLimits.none());
        }
    }

    @Nested
    class OnWebFlux extends OnAnyServer {
        @Override
        WebApplicationType type() {
            return WebApplicationType.REACTIVE;
        }
    }

    @Nested
    class OnMvc extends OnAnyServer {
        @Override
        WebApplicationType type() {
            return WebApplicationType.SERVLET;
        }

        @ParameterizedTest
        @ValueSource(strings = {"/method/", "/client/"})
        void oneKeyTakesOnlyAQuarterOfTheThreads(String path) throws IOException {
            try (ScriptedServer server = new ScriptedServer()) {
                var free = app.scheduler("partner").key(server.address());
                free.pause();
                var calls = IntStream.range(0, 20)
                        .mapToObj(any -> app.send("GET", path + free.name(), ""))
                        .toList();
                Apps.await(() -> calls.stream().filter(Future::isDone).count() == 17);

                assertThat(app.get("/method/paying").body()).isEqualTo("ok");
                free.resume();
                assertThat(calls)
                        .map(call -> answer(call.join()))
                        .containsOnly("200 -", "429 1")
                        .filteredOn("200 -"::equals)
                        .hasSize(3);
            }
        }

        @Test
        void severalFloodingKeysTogetherLeaveAThread() {
            Scheduler partner = app.scheduler("partner");
            var keys = IntStream.range(0, 5)
                    .mapToObj(i -> partner.key("flood" + i))
                    .toList();
            var calls = new ArrayList<CompletableFuture<HttpResponse<String>>>();
            try {
                for (var key : keys) {
                    key.pause();
                    for (int i = 0; i < 3; i++) {
                        calls.add(app.send("GET", "/method/" + key.name(), ""));
                    }
                    Apps.await(() -> calls.size()
                            == calls.stream().filter(Future::isDone).count()
                                    + partner.stats().waiting());
                }
                assertThat(app.get("/method/paying").body()).isEqualTo("ok");
            } finally {
                keys.forEach(Key::resume);
            }
            assertThat(calls).map(call -> answer(call.join())).containsOnly("200 -", "429 1");
        }

        @ParameterizedTest
        @CsvSource({"rest, false", "rest, true", "web, false", "web, true"})
        void anInjectedBuilderIsLimitedOnce(String kind, boolean hasItsOwn) throws IOException {
            Scheduler partner = app.scheduler("partner");
            try (ScriptedServer server = new ScriptedServer();
                    Scheduler own = new Scheduler()) {
                partner.whenIdle().join();
                long before = partner.stats().succeeded();
                server.answer(429);
                String url = "http://" + server.address();
                String body;
                if (kind.equals("rest")) {
                    var builder = app.context.getBean(RestClient.Builder.class);
                    body = (hasItsOwn ? builder.requestInterceptor(new LimitedRequestInterceptor(own)) : builder)
                            .build()
                            .get()
                            .uri(url)
                            .retrieve()
                            .body(String.class);
                } else {
                    var builder = app.context
                            .getBean(WebClient.Builder.class)
                            .filter((request, next) -> next.exchange(request));
                    body = (hasItsOwn ? builder.filter(new LimitedExchangeFilter(own)) : builder)
                            .build()
                            .get()
                            .uri(url)
                            .retrieve()
                            .bodyToMono(String.class)
                            .block();
                }
                partner.whenIdle().join();

                assertThat(body).isEqualTo("body 200");
                assertThat(partner.stats().succeeded() - before).isEqualTo(hasItsOwn ? 0 : 1);
                assertThat(partner.isAdaptive()).isTrue();
            }
        }
    }
}
