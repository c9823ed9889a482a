package dev.headway.cli;

import static dev.headway.cli.StrictServer.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RequestsIT extends EndToEnd {
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<String> received = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> go = new CompletableFuture<>();
    private HttpServer server;
    private String site;
    private volatile HttpHandler handler = exchange -> reply(exchange, 200, "ok");

    @BeforeEach
    void startServer() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(threads);
        server.createContext("/", exchange -> {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            received.add((exchange.getRequestMethod() + " " + exchange.getRequestURI() + " " + body).strip());
            if (exchange.getRequestURI().getPath().startsWith("/slow")) {
                go.join();
            }
            handler.handle(exchange);
        });
        server.start();
        site = "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @AfterEach
    void stopServer() {
        go.complete(null);
        server.stop(0);
        threads.shutdownNow();
    }

    @Test
    void rowsAreSentThroughARefusalAndNoHeaderIsLogged() throws Exception {
        handler = exchange -> {
            boolean isKnown =
                    "Bearer s3cret".equals(exchange.getRequestHeaders().getFirst("Authorization"));
            boolean isMissing = exchange.getRequestURI().getPath().endsWith("2") && !go.isDone();
            reply(exchange, received.size() == 1 ? 429 : isMissing || !isKnown ? 404 : 201, "{\n \"id\": 1.10\n}");
        };
        write("list", "id;name\na/1;Zoë\n2;Bo\n..;Cy\n");
        String header = " -H 'Authorization: Bearer s3cret'";
        Ended ended = sh("headway --csv -a list -k -j1 --joblog log --json --url " + site + "/u/{id}" + header);
        assertThat(ended.out()).isEqualTo("""
                {"line":2,"status":201,"attempts":2,"body":{"id": 1.10}}
                {"line":3,"status":404,"attempts":1,"body":{"id": 1.10},"error":"HTTP 404"}
                {"line":4,"attempts":0,"error":"a value in the URL's path is empty, . or .."}
                """);
        assertThat(ended.status()).isEqualTo(1);
        assertThat(received).hasSize(3).contains("POST /u/a%2F1 {\"id\":\"a/1\",\"name\":\"Zoë\"}");
        assertThat(read("log") + ended.err()).doesNotContain("s3cret");
        assertThat(folder.toFile().list()).containsExactlyInAnyOrder("list", "log");

        go.complete(null);
        sh("headway --joblog log --retry-failed").assertRefused("give -H again");
        assertThat(sh("headway --joblog log --retry-failed" + header).out()).contains("{\"line\":3,\"status\":201");
    }

    @Test
    void rowsSentAsJsonNeedNoWordAboutTheirHeader() throws Exception {
        write("list", "\uFEFFid,name\r\n1,Zoë\r\n");
        assertThat(sh("headway --csv -a list --json --url " + site).err()).isEmpty();
        assertThat(received).containsExactly("POST / {\"id\":\"1\",\"name\":\"Zoë\"}");
    }

    @Test
    void aSummarySaysThatItDoesNotCountTheWholeList() throws Exception {
        write("list", "slow\n".repeat(5_000));
        Running run = start("exec headway -j1 -a list --url " + site + "/{}");
        eventually("it is sent", () -> received.size() == 1);
        sh("kill -INT -" + run.process().pid());
        eventually("it halts", () -> text(run.err()).contains("halting on SIGINT"));
        go.complete(null);
        assertThat(run.end().err()).contains("the rest of the list was not read", "1 succeeded, 0 failed");
    }

    @Test
    void aPostInDoubtIsSentAgainOnlyWhenAskedFor() throws Exception {
        write("list", "a\nslow\nb\n");
        String headway = "exec headway -j1 -a list --joblog log --resume -X POST --url " + site + "/{}";
        killOnceReceived(2, headway);
        Ended resumed = sh(headway);
        assertThat(resumed.err()).contains("line 2 failed (in doubt");
        assertThat(resumed.status()).isEqualTo(1);
        assertThat(sh(headway).out()).containsOnlyOnce("\"inDoubt\":true");
        assertThat(received).containsExactly("POST /a", "POST /slow", "POST /b");
        assertThat(sh(headway + " --resend").status()).isZero();
        assertThat(received).hasSize(4).endsWith("POST /slow");
    }

    @Test
    void aBrokenServerDoesNotPutTheWholeListInDoubt() throws Exception {
        handler = exchange -> reply(exchange, 502, "down");
        Ended ended = sh("seq 100 | headway -j1 -X POST --url " + site + "/{}");
        assertThat(ended.err()).contains("halting after 20 requests in a row were left in doubt");
        assertThat(ended.status()).isEqualTo(1);
        assertThat(received).hasSize(20);
    }

    @Test
    @Tag("long")
    void aPostWithAnIdempotencyKeyIsNamedAndSentAgain() throws Exception {
        write("list", "slow\n");
        handler = exchange -> reply(exchange, 200, exchange.getRequestHeaders().getFirst("Idempotency-Key"));
        String headway =
                "exec headway -a list --joblog log --resume -X POST -H 'Idempotency-Key: k-{}' --url " + site + "/{}";
        killOnceReceived(1, headway);
        assertThat(sh(headway))
                .isEqualTo(new Ended(
                        0,
                        "{\"line\":1,\"status\":200,\"attempts\":1,\"body\":\"k-slow\"}\n",
                        "headway: line 1 was left unfinished, and runs again\n"));
    }

    @Test
    @Tag("long")
    void aPostThatTimedOutOrWasNeverPrintedIsInDoubt() throws Exception {
        write("list", "slow\n");
        String headway = "headway -a list --joblog log --resume --retries 2 -X POST --url " + site + "/{}";
        assertThat(sh(headway + " --timeout 3s").out()).contains("in doubt: timed out", "\"inDoubt\":true");
        write("list", "a\n");
        sh(headway + " > /dev/full").assertRefused("cannot write to standard output");
        write("list", "slow\na\n");
        assertThat(sh(headway).err()).contains("line 1 failed (in doubt", "line 2 failed (in doubt");
        assertThat(received).containsExactly("POST /slow", "POST /a");
    }

    @Test
    @Tag("long")
    void aPostThatWasRefusedOrNeverSentIsNotInDoubt() throws Exception {
        handler = exchange -> {
            exchange.getResponseHeaders().add("Retry-After", "600");
            reply(exchange, go.isDone() ? 200 : 429, "later");
        };
        write("list", "a\n");
        String headway = "exec headway -a list --joblog log --resume -X POST --url " + site + "/{}";
        Running run = start(headway);
        eventually("the refusal is noted", () -> read("log.started").lines().count() == 2);
        run.process().destroyForcibly().waitFor();
        go.complete(null);
        assertThat(sh(headway).status()).isZero();

        int closed;
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            closed = socket.getLocalPort();
        }
        assertThat(sh("echo a | headway -X POST --url http://127.0.0.1:" + closed)
                        .out())
                .isEqualTo("{\"line\":1,\"attempts\":1,\"error\":\"cannot connect\"}\n");
    }

    @Test
    void theFirstCtrlCLetsARequestFinish() throws Exception {
        write("list", "slow\nb\n");
        Running run = start("exec headway -j1 -a list -X POST --url " + site + "/{}");
        eventually("it is sent", () -> received.size() == 1);
        sh("kill -INT -" + run.process().pid());
        eventually("it halts", () -> text(run.err()).contains("halting on SIGINT"));
        go.complete(null);
        Ended ended = run.end();
        assertThat(ended.out()).isEqualTo("{\"line\":1,\"status\":200,\"attempts\":1,\"body\":\"ok\"}\n");
        assertThat(ended.status()).isEqualTo(130);
        assertThat(received).hasSize(1);
    }

    @Test
    @Tag("long")
    void aSecondCtrlCLeavesItInDoubt() throws Exception {
        write("list", "slow\n");
        Running run = start("exec headway -a list --joblog log -X POST --url " + site + "/{}");
        eventually("it is sent", () -> received.size() == 1);
        sh("kill -INT -" + run.process().pid());
        eventually("it halts", () -> text(run.err()).contains("halting on SIGINT"));
        sh("sleep 0.2; kill -INT -" + run.process().pid());
        assertThat(run.end().status()).isEqualTo(130);
        assertThat(logged("inDoubt")).containsExactly("true");
    }

    @Test
    @Tag("long")
    void noRequestSlipsPastFailFastAndRetriesAndRedirectsFreeTheirSlot() throws Exception {
        handler = exchange -> {
            exchange.getResponseHeaders().add("Location", "/b");
            reply(exchange, exchange.getRequestURI().getPath().equals("/a") ? 302 : 500, "no");
        };
        assertThat(sh("echo a | headway -j1 --retries 2 --retry-delay 0 --url " + site + "/{}")
                        .out())
                .contains("\"status\":500,\"attempts\":3");
        received.clear();
        sh("seq 9 | headway -j1 --fail-fast -X POST --url " + site + "/{}");
        assertThat(received).containsExactly("POST /1");
    }

    @Test
    @Tag("long")
    void theBarNamesAPauseAndGivesNoTimeLeft() throws Exception {
        handler = exchange -> {
            exchange.getResponseHeaders().add("Retry-After", "540");
            reply(exchange, received.size() == 1 ? 200 : 429, "later");
        };
        write("list", "a\nb\nc\nd\n");
        Running run = start("TERM=xterm exec script -qec 'headway -j1 -a list --url " + site + "/{}' /dev/null");
        Pattern bar = Pattern.compile("1/4 done, 0 running, 0 failed, waiting 8:\\d\\d for the server's pause \\[");
        eventually("the bar shows", () -> bar.matcher(text(run.out())).find());
    }

    private void killOnceReceived(int requests, String headway) throws Exception {
        Running run = start(headway);
        eventually("it is sent", () -> received.size() == requests);
        run.process().destroyForcibly().waitFor();
        go.complete(null);
    }
}
