package dev.headway.http.suite;

import dev.headway.task.Task;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import java.util.function.BooleanSupplier;
import dev.headway.limit.Breaker;
import dev.headway.http.Classification;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.time.Duration;
import dev.headway.http.HttpRules;
import dev.headway.http.HttpStatusException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.Map;
import java.util.Optional;
import dev.headway.limit.RateLimit;
import dev.headway.task.Retry;
import static java.util.concurrent.TimeUnit.SECONDS;
import dev.headway.Scheduler;
import dev.headway.observe.Stats;
import dev.headway.task.TaskOptions;
import org.junit.jupiter.api.Test;
import java.net.URI;
import dev.headway.time.VirtualTime;
import static org.assertj.core.api.Assertions.assertThat;
import static dev.headway.http.suite.ScriptedHost.reply;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.headway.http.suite.ScriptedHost.Arrival;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every entry point must do with a request. An adapter joins by implementing {@link #send}. */
public abstract class HttpPolicySuite {
    /** The body is empty if there is none. */
    public record Request(String method, URI uri, Map<String, String> headers, String body, TaskOptions options) {}

    public record Reply(int status, String body) {}

    /** What not every entry point can see. */
    public enum Feature {
        REDIRECTS,
        /** The request's method and headers. */
        METHOD,
        /** The settings of {@link HttpRules}. */
        RULES,
        SUCCESSES,
        SILENCE
    }

    /**
     * Sends a request without blocking, with a client that is set to follow redirects, and reads the whole body. Any status is a
     * reply. The future fails only if there is none.
     */
    protected abstract CompletableFuture<Reply> send(HttpRules rules, Request request);

    protected boolean sees(Feature feature) {
        return true;
    }

    /** Whether it shows the policy a request's body and a reply's bytes. */
    protected boolean showsBodies() {
        return false;
    }

    private static final Retry TWICE = Retry.fixed(2, Duration.ZERO);
    private static final TaskOptions PLAIN = TaskOptions.options();
    private static final TaskOptions RETRIED = PLAIN.withRetry(TWICE);
    private static final String OK = reply(200, "ok");

    private final VirtualTime time = new VirtualTime();
    private Scheduler scheduler;
    private HttpRules rules;
    private ScriptedHost host;
    private ScriptedHost other;

    @BeforeEach
    void startHosts() throws IOException {
        host = new ScriptedHost(time);
        other = new ScriptedHost(time);
        use(Scheduler.builder());
    }

    @AfterEach
    void noSlotIsLost() throws Exception {
        try (ScriptedHost first = host; ScriptedHost second = other) {
            scheduler.whenIdle().get(20, SECONDS);
        }
    }

    // Verdicts

    @ParameterizedTest
    @CsvSource({
        "GET, 400, 1", "GET, 403, 1", "GET, 404, 1", "GET, 408, 3", "GET, 500, 3", "GET, 502, 3", "GET, 503, 3", "PUT, 500, 3",
        "POST, 404, 1", "POST, 408, 1", "POST, 500, 1", "POST, 502, 1", "POST, 503, 1", "PATCH, 504, 1"
    })
    void aFailureIsRetriedIfTheServerFailedAndThatIsSafe(String method, int status, int requests) {
        host.answer(reply(status, "no"));
        assertThat(call(method, RETRIED)).isEqualTo(new Reply(status, "no"));
        assertThat(host.arrivals()).hasSize(sees(Feature.METHOD) ? requests : 1);
    }

    @ParameterizedTest
    @CsvSource({"GET, 404, false", "GET, 500, true", "GET, 503, true", "POST, 404, false", "POST, 500, true", "POST, 503, true"})
    void everyServerFailureCountsForABreaker(String method, int status, boolean opens) {
        use(Scheduler.builder().breaker(Breaker.afterFailures(2, Duration.ofHours(1))));
        host.answer(reply(status, "no"));
        for (int i = 0; i < 2; i++) {
            call(method, PLAIN);
        }
        finish(send(rules, request(method, PLAIN)).handle((reply, failure) -> true));
        assertThat(host.arrivals()).filteredOn(arrival -> arrival.time().toHours() == 0).hasSize(opens ? 2 : 3);
    }

    @Test
    void aPredicateSeesTheStatusButCannotRepeatAPost() {
        List<Integer> seen = new CopyOnWriteArrayList<>();
        Retry always = TWICE.when(failure -> seen.add(((HttpStatusException) failure).statusCode()));
        host.answer(reply(500, "no"));
        call("POST", PLAIN.withRetry(always));
        assertThat(host.arrivals()).hasSize(1);
        call("GET", PLAIN.withRetry(always).withIdempotent(true));
        assertThat(seen).containsExactly(500, 500);
    }

    @Test
    void aPostWithAnIdempotencyKeyIsRepeated() {
        needs(Feature.METHOD);
        host.answer(reply(500, "no"), OK);
        assertThat(call(request("POST", RETRIED, Map.of("Idempotency-Key", "7"))).status()).isEqualTo(200);
        assertThat(host.arrivals()).extracting(Arrival::body).containsExactly("order", "order");
    }

    @Test
    void aPostWhoseConnectionIsLostIsNotRepeated() {
        host.answer(ScriptedHost.HANG_UP, OK);
        failureOf(request("POST", RETRIED));
        assertThat(host.arrivals()).hasSize(1);
    }

    @Test
    void aPostThatWasNeverSentIsRetried() throws IOException {
        host.close();
        failureOf(request("POST", PLAIN.withRetry(Retry.fixed(2, Duration.ofSeconds(10)))));
        assertThat(Duration.ofNanos(time.nanoTime()).toSeconds()).isEqualTo(20);
    }

    // Refusals

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void a429IsWaitedOutUnderEverySchedulerWithNoRetrySet(boolean isAdaptive) {
        use(isAdaptive ? Scheduler.builder().adaptive() : Scheduler.builder());
        host.answer(reply(429, "slow"), reply(429, "slow"), OK);
        assertThat(call("POST", PLAIN).status()).isEqualTo(200);
        assertThat(host.arrivals().get(2).time()).isPositive();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            429 | Retry-After: 1800                  | slow                                                     | 1800
            403 | Retry-After: 30                    | slow                                                     | 30
            429 | x-rate-limit-reset-tokens: 55      | Azure                                                    | 55
            429 | x-ratelimit-reset-requests: 12     | Azure                                                    | 12
            403 | x-ratelimit-remaining: 4000        | {"message":"You have exceeded a secondary rate limit."}  | 60
            429 | Content-Type: application/json     | {"error":{"details":[{"retryDelay": "17s"}]}}            | 17
            403 | RateLimit: remaining=0, reset=2400 | slow                                                     | 2400
            """)
    void aRefusalIsWaitedOutToItsEnd(int status, String header, String body, long seconds) {
        host.answer(reply(status, body, header), OK);
        assertThat(call("POST", PLAIN).status()).isEqualTo(200);
        assertThat(host.arrivals()).extracting(arrival -> arrival.time().toSeconds()).containsExactly(0L, seconds);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            429 | Content-Type: application/json | {"error":{"message":"Pay up","code":"insufficient_quota"}}
            429 | x-should-retry: false          | no
            500 | x-should-retry: false          | no
            429 | Retry-After: 3700              | no
            """)
    void aFinalRefusalIsNotRetriedByAnyRule(int status, String header, String body) {
        host.answer(reply(status, body, header), OK);
        TaskOptions eager = PLAIN.withRetry(TWICE.when(failure -> true)).withIdempotent(true);
        assertThat(call("GET", eager)).isEqualTo(new Reply(status, body));
        assertThat(time.nanoTime()).isZero();
    }

    @Test
    void nothingIsSentIntoAPauseThatIsTooLongToWait() {
        needs(Feature.METHOD);
        host.answer(reply(429, "no", "Retry-After: 7200"), OK);
        call("GET", RETRIED);
        assertThat(failureOf(request("GET", RETRIED))).hasStackTraceContaining("no requests until 2");
        assertThat(host.arrivals()).hasSize(1);
        time.advance(Duration.ofHours(2));
        assertThat(call("GET", PLAIN).status()).isEqualTo(200);
    }

    @Test
    void quotaHeadersAreObeyedUnderAPlainScheduler() {
        needs(Feature.SUCCESSES);
        host.answer(reply(200, "ok", "RateLimit: limit=1, remaining=0, reset=900"), OK);
        call("GET", PLAIN);
        call("GET", PLAIN);
        assertThat(host.arrivals().get(1).time().toSeconds()).isEqualTo(900);
    }

    @Test
    void aBare503CanBeDeclaredARefusal() {
        needs(Feature.RULES);
        rules = rules.withRefusalOn503(true);
        host.answer(reply(503, "busy"), OK);
        assertThat(call("POST", PLAIN).status()).isEqualTo(200);
    }

    @Test
    void aRuleOfTheUsersCanCallA200Throttled() {
        needs(Feature.RULES);
        rules = rules.withClassifier((status, headers, body) ->
                Optional.of(Classification.throttledFor(Duration.ofSeconds(5))).filter(unused -> body.contains("THROTTLED")));
        String large = "0123456789".repeat(20_000);
        host.answer(reply(200, "THROTTLED"), reply(200, large));
        assertThat(call("POST", PLAIN)).isEqualTo(new Reply(200, large));
        assertThat(host.arrivals().get(1).time().toSeconds()).isEqualTo(5);
    }

    // Several quotas at one host

    private static final String USED_UP = "RateLimit: limit=5, remaining=0, reset=900";

    @ParameterizedTest
    @CsvSource({"Authorization, none", "x-api-key, adaptive", "PRIVATE-TOKEN, perKey"})
    void eachCredentialHasItsOwnQuotaAndAppearsInNoKey(String header, String learning) {
        needs(Feature.METHOD);
        needs(Feature.SUCCESSES);
        Scheduler.Builder builder = Scheduler.builder();
        use(learning.equals("none") ? builder : learning.equals("adaptive") ? builder.adaptive() : builder.adaptivePerKey());
        host.answer(reply(200, "ok", USED_UP), OK);
        for (String secret : List.of("secret-a", "secret-b", "secret-a")) {
            call(request("GET", PLAIN, Map.of(header, secret)));
            assertThat(scheduler.keys()).noneMatch(key -> key.name().contains("secret"));
        }
        assertThat(secondsOfArrivals()).containsExactly(0L, 0L, 900L);
    }

    @Test
    void aQuotaThatTheReplyNamesHoldsOnlyItsOwnPaths() {
        needs(Feature.METHOD);
        needs(Feature.SUCCESSES);
        host.answer(reply(200, "ok", USED_UP, "x-ratelimit-resource: search"), OK);
        for (String path : List.of("/search/issues", "/repos/a/b", "/search/users")) {
            call(new Request("GET", host.uri(path), Map.of(), "", PLAIN));
        }
        assertThat(secondsOfArrivals()).containsExactly(0L, 0L, 900L);
    }

    @ParameterizedTest
    @CsvSource({"'" + USED_UP + "', 0", "X-Reason: too many at once, 60"})
    void aRefusalPausesTheWholeHostUnlessItShowsAQuotaUsedUp(String header, long othersWait) {
        needs(Feature.SUCCESSES);
        host.answer(reply(429, "no", "Retry-After: 60", header), OK);
        call(request("GET", PLAIN.withRetry(Retry.none()), Map.of("Authorization", "a")));
        call(request("GET", PLAIN, Map.of("Authorization", "b")));
        call(request("GET", PLAIN, Map.of("Authorization", "a")));
        assertThat(secondsOfArrivals()).containsExactly(0L, othersWait, 60L);
    }

    @Test
    void credentialsThatTheServerCountsTogetherShareOneQuota() {
        needs(Feature.METHOD);
        needs(Feature.SUCCESSES);
        host.answer(IntStream.rangeClosed(1, 7)
                .mapToObj(used -> reply(200, "ok", "RateLimit: limit=6, remaining=" + Math.max(0, 6 - used) + ", reset=900"))
                .toArray(String[]::new));
        for (int i = 0; i < 7; i++) {
            call(request("GET", PLAIN, Map.of("Authorization", "token " + i % 2)));
        }
        assertThat(secondsOfArrivals()).containsExactly(0L, 0L, 0L, 0L, 0L, 0L, 900L);
    }

    @Test
    void theHostsLimitsHoldForAllItsCredentialsTogether() {
        needs(Feature.SUCCESSES);
        use(Scheduler.builder().rateLimitPerKey(RateLimit.of(1, Duration.ofMinutes(1))));
        call(request("GET", PLAIN, Map.of("Authorization", "a")));
        call(request("GET", PLAIN, Map.of("Authorization", "b")));
        assertThat(secondsOfArrivals()).containsExactly(0L, 60L);
    }

    // Language models

    private static final String CHAT = "{\"model\":\"big\",\"max_tokens\":600,\"messages\":[{\"content\":\"Hi\"}]}";

    @Test
    void eachModelHasItsOwnQuotaOfTokens() {
        assumeTrue(showsBodies());
        host.answer(reply(200, "{}", "x-ratelimit-limit-tokens: 1000", "x-ratelimit-remaining-tokens: 400", "x-ratelimit-reset-tokens: 36s"), OK);
        for (String body : List.of(CHAT, CHAT.replace("big", "small"), CHAT.replace("600", "300"), CHAT)) {
            call(post("/v1/chat/completions", body));
        }
        assertThat(secondsOfArrivals()).containsExactly(0L, 0L, 0L, 36L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /v1/chat/completions | ''     | application/json  | {"usage":{"prompt_tokens":9,"completion_tokens":1}}     | 600
            /v1/chat/completions | ''     | application/json  | {"usage":{"prompt_tokens":900,"completion_tokens":1}}   | 901
            /v1/chat/completions | ''     | text/event-stream | data: {"usage":null}~data: {"usage":{"prompt_tokens":900,"completion_tokens":1}}~data: [DONE] | 901
            /v1/responses        | ''     | text/event-stream | data: {"response":{"usage":{"input_tokens":700,"output_tokens":5}}} | 705
            /openai/deployments/d/chat/completions | '' | application/json | {"usage":{"prompt_tokens":90,"completion_tokens":1}} | 690
            /v1/messages         | input  | application/json  | {"usage":{"input_tokens":7,"cache_creation_input_tokens":30,"cache_read_input_tokens":500}} | 37
            /v1/messages         | output | text/event-stream | data: {"type":"message_start","message":{"usage":{"input_tokens":7,"output_tokens":1}}}~data: {"usage":{"output_tokens":45}} | 45
            /v1/messages         | output | text/event-stream | data: {"type":"message_start","message":{"usage":{"input_tokens":7,"output_tokens":1}}} | 600
            /v1/models/g:generateContent | '' | application/json | {"usageMetadata":{"promptTokenCount":12,"candidatesTokenCount":80}} | 12
            """)
    void aModelsReplySettlesItsCostAsTheVendorCounts(String path, String name, String type, String body, long cost) throws Exception {
        assumeTrue(showsBodies());
        Duration hour = Duration.ofHours(1);
        use(Scheduler.builder().rateLimit(name.isEmpty() ? RateLimit.ofCost(1000, hour) : RateLimit.ofCost(name, 1000, hour)));
        String events = body.replace("~", "\n\n");
        host.answer(reply(200, events, "Content-Type: " + type));
        assertThat(call(post(path, CHAT)).body()).isEqualTo(events);
        scheduler.whenIdle().get(20, SECONDS);
        LongFunction<Task<Long>> spend = amount -> scheduler.add(
                () -> CompletableFuture.completedFuture(amount), name.isEmpty() ? PLAIN.withCost(amount) : PLAIN.withCost(name, amount));
        assertThat(spend.apply(1000 - cost)).isDone();
        assertThat(spend.apply(1).cancel(true)).as("nothing more is left").isTrue();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /v1/chat/completions | {"model":"m","messages":[]}                    | 4
            /v1/embeddings       | {"model":"m","input":"text"}                   | 4
            /v1/responses        | {"model":"m","input":"a","conversation":"c"}   | 1
            /v1/chat/completions | {"model":"m","messages":                       | 1
            /cars                | {"model":"Golf","messages":[],"max_tokens":1}  | 1
            /chats/7/messages    | {"model":"Pixel","content":"Hi"}               | 1
            /surveys/responses   | {"input":"yes"}                                | 1
            """)
    void onlyACallToAModelIsRetriedWithoutBeingAsked(String path, String body, int requests) {
        assumeTrue(showsBodies());
        host.answer(reply(500, "no"));
        assertThat(call(post(path, body)).status()).isEqualTo(500);
        assertThat(host.arrivals()).hasSize(requests).allMatch(arrival -> arrival.body().equals(body));
    }

    private Request post(String path, String body) {
        return new Request("POST", host.uri(path), Map.of(), body, PLAIN);
    }

    private List<Long> secondsOfArrivals() {
        return host.arrivals().stream().map(arrival -> arrival.time().toSeconds()).toList();
    }

    // Redirects

    @Test
    void credentialsStayWithTheirOrigin() {
        needs(Feature.REDIRECTS);
        host.answer(reply(302, "", "Location: /next"), reply(302, "", "Location: " + other.uri("/file")));
        call(request("GET", PLAIN, Map.of("Authorization", "Basic x", "Cookie", "a=b", "X-Api-Key", "k", "X-Trace", "t")));
        assertThat(host.arrivals().get(1).headers()).containsKeys("authorization", "cookie", "x-api-key");
        assertThat(other.arrivals().get(0).headers())
                .containsKey("x-trace")
                .doesNotContainKeys("authorization", "cookie", "x-api-key");
    }

    @ParameterizedTest
    @CsvSource({"302, 429, GET, ''", "303, 429, GET, ''", "303, 502, GET, ''", "307, 429, POST, order", "308, 429, POST, order"})
    void theHopThatFailedIsRetriedAndNotTheRequest(int redirect, int failure, String method, String body) {
        needs(Feature.REDIRECTS);
        host.answer(reply(redirect, "", "Location: " + other.uri("/receipt")));
        other.answer(reply(failure, "no"), OK);
        assertThat(call("POST", RETRIED)).isEqualTo(new Reply(200, "ok"));
        assertThat(host.arrivals()).hasSize(1);
        assertThat(other.arrivals()).hasSize(2).allMatch(hop -> hop.method().equals(method) && hop.body().equals(body));
    }

    @Test
    void eachHopWaitsForItsOwnHostAndTeachesOnlyThat() {
        needs(Feature.REDIRECTS);
        other.answer(reply(429, "no", "Retry-After: 60"), OK);
        host.answer(reply(302, "", "Location: " + other.uri("/")));
        call("GET", PLAIN.withRetry(Retry.none()));
        call("GET", PLAIN);
        assertThat(other.arrivals()).extracting(arrival -> arrival.time().toSeconds()).containsExactly(0L, 60L);
        assertThat(host.arrivals()).extracting(arrival -> arrival.time().toSeconds()).containsExactly(0L, 0L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            /a b|c?d e     ; /a%20b%7Cc?d%20e
            /caf\u00e9     ; /caf%C3%A9
            /a%20b/100%    ; /a%20b/100%25
            ?page=2        ; /shop/item?page=2
            next#top       ; /shop/next
            ../../../a//b  ; /a//b
            """)
    void aLocationIsReadAsCurlReadsIt(String location, String target) {
        needs(Feature.REDIRECTS);
        host.answer(reply(302, "", "Location: " + location), OK);
        assertThat(call("GET", PLAIN).status()).isEqualTo(200);
        assertThat(host.arrivals().get(1).target()).isEqualTo(target);
    }

    @Test
    void twentyRedirectsAreFollowedAndNoMore() {
        needs(Feature.REDIRECTS);
        host.answer(reply(302, "", "Location: /again"));
        assertThat(call("GET", RETRIED).status()).isEqualTo(302);
        assertThat(host.arrivals()).hasSize(21);
    }

    // Never a wrong success

    @ParameterizedTest
    @ValueSource(strings = {
        "Transfer-Encoding: chunked\r\nContent-Length: 15\r\n\r\n5\r\nhello\r\n0\r\n\r\n",
        "Content-Length: 3\r\nContent-Length: 5\r\n\r\nhello",
        "Content-Range: bytes 0-2/5\r\nContent-Length: 3\r\n\r\nhel",
        "Content-Length: 5\r\n\r\nhel"
    })
    void aDoubtfulBodyIsRightOrFails(String rest) {
        needs(Feature.SUCCESSES);
        host.answer("HTTP/1.1 200 OK\r\nConnection: close\r\n" + rest);
        String outcome = finish(send(rules, request("GET", PLAIN)).handle((reply, failure) -> failure != null ? "failed" : reply.body()));
        assertThat(outcome).isIn("failed", "hello");
    }

    @Test
    void aSilentHostLosesItsSlotAfterTenMinutes() {
        needs(Feature.SILENCE);
        host.answer(ScriptedHost.SILENCE);
        CompletableFuture<Reply> reply = send(rules, request("POST", RETRIED));
        awaitUntil(() -> !host.arrivals().isEmpty());
        time.advance(Duration.ofSeconds(599));
        assertThat(scheduler.stats().running()).isOne();
        time.advance(Duration.ofSeconds(1));
        Throwable silence = finish(reply.handle((none, failure) -> failure));
        assertThat(silence).hasStackTraceContaining("nothing arrived for 10m");
        assertThat(host.arrivals()).hasSize(1);
    }

    private void needs(Feature feature) {
        assumeTrue(sees(feature));
    }

    private void use(Scheduler.Builder builder) {
        scheduler = builder.maxConcurrency(1).timeSource(time).build();
        rules = new HttpRules(scheduler);
    }

    private Request request(String method, TaskOptions options) {
        return request(method, options, Map.of());
    }

    private Request request(String method, TaskOptions options, Map<String, String> headers) {
        return new Request(method, host.uri("/shop/item"), headers, method.equals("GET") ? "" : "order", options);
    }

    private Reply call(String method, TaskOptions options) {
        return call(request(method, options));
    }

    private Reply call(Request request) {
        return finish(send(rules, request));
    }

    private Throwable failureOf(Request request) {
        Throwable failure = finish(send(rules, request).handle((reply, thrown) -> thrown));
        assertThat(failure).isNotNull();
        return failure;
    }

    /** Time passes only while a request waits and none is on its way. */
    private <T> T finish(CompletableFuture<T> future) {
        awaitUntil(() -> {
            while (requestsOnlyWait()) {
                // Fills a slot that another thread has just freed, and is about to fill.
                scheduler.resume();
                if (requestsOnlyWait()) {
                    time.advance(Duration.ofMillis(500));
                }
            }
            return future.isDone();
        });
        return future.join();
    }

    private boolean requestsOnlyWait() {
        Stats now = scheduler.stats();
        return now.running() == 0 && now.waiting() > 0;
    }

    static void awaitUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            assertThat(Thread.interrupted()).as("the test has timed out").isFalse();
            LockSupport.parkNanos(200_000);
        }
    }
}
