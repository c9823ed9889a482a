package dev.headway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.headway.task.Retry;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class LimitsIT extends EndToEnd {
    @Test
    void asManyJobsRunAsAllowedAndNoMore() throws Exception {
        write("list", "echo + >> trace; await go; sleep 0.05; echo - >> trace\n".repeat(9));
        Running run = start("headway -j3 -a list");
        eventually("three run", () -> read("trace").lines().count() >= 3);
        write("go", "");
        assertThat(run.end()).isEqualTo(Ended.quietly(""));
        assertThat(peak(read("trace"))).isEqualTo(3);
    }

    @Test
    void aKeyAtItsLimitDelaysNoOther() throws Exception {
        write("list", "echo + >> trace; await go; echo - >> trace # user=a\n".repeat(5) + "touch go # user=b\n");
        assertThat(sh("headway -j4 --key 'user=(\\w+)' --jobs-per-key 1 -a list"))
                .isEqualTo(Ended.quietly(""));
        assertThat(peak(read("trace"))).isEqualTo(1);
    }

    @Test
    void ratesHoldJobsBack() throws Exception {
        for (String rate : List.of("--rate 1/h --rate 9/s", "--key a --rate-per-key 1/h")) {
            Running run = start("rm -f log; echo a > list; echo a >> list; exec headway -j2 --joblog log -a list "
                    + rate + " -- echo");
            eventually("one job reports", () -> !text(run.out()).isEmpty());
            run.process().toHandle().destroy();
            assertThat(run.end().out()).isEqualTo("a\n");
            assertThat(logged("attempts")).containsExactly("1", "0");
        }
    }

    @Test
    void aRetryWaitsForItsDelay() throws Exception {
        Instant before = Instant.now();
        assertThat(sh("echo false | headway --retries 1 --retry-delay 3s --joblog log")
                        .err())
                .contains("line 1 failed (exit 1, 2 attempts): false");
        assertThat(Instant.parse(logged("started").get(0))).isAfter(before.plus(Duration.ofSeconds(3)));
    }

    @Test
    void curlFetchesThroughErrorsAndResumesWhatWasMissing() throws Exception {
        Set<String> seen = ConcurrentHashMap.newKeySet();
        Set<String> missing = ConcurrentHashMap.newKeySet();
        missing.add("/7");
        AtomicInteger requests = new AtomicInteger();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            String path = exchange.getRequestURI().getPath();
            requests.incrementAndGet();
            exchange.sendResponseHeaders(seen.add(path) ? 503 : missing.contains(path) ? 404 : 200, 0);
            exchange.getResponseBody().write(path.getBytes(UTF_8));
            exchange.close();
        });
        server.start();
        try {
            String fetch =
                    "seq 12 | sed 's|^|http://127.0.0.1:" + server.getAddress().getPort() + "/|' | headway"
                            + " -j 10 --key host --jobs-per-key 4 --rate-per-key 50/s --timeout 30s --retries 2"
                            + " --retry-delay 10ms --joblog log --resume -- curl --noproxy '*' -fsSO {}";
            Ended first = sh(fetch);
            assertThat(first.status()).isEqualTo(1);
            assertThat(first.err()).contains("line 7 failed (exit 22, 3 attempts)", "11 succeeded, 1 failed");
            missing.clear();
            assertThat(sh(fetch)).isEqualTo(new Ended(0, "", "headway: 1 succeeded, 0 failed, 11 skipped\n"));
        } finally {
            server.stop(0);
        }
        assertThat(requests).hasValue(11 * 2 + 3 + 1);
        for (int i = 1; i <= 12; i++) {
            assertThat(read("" + i)).isEqualTo("/" + i);
        }
    }

    @Test
    void aKeyAtTheEndOfASortedListDoesNotWaitForTheOthers() throws Exception {
        write("list", "true # k=a\n".repeat(15_000) + "echo other # k=b\n");
        Running run = start("exec headway -j2 --key 'k=(.)' --rate-per-key 1/h -a list");
        eventually("the last line runs", () -> text(run.out()).equals("other\n"));
    }

    @Test
    @Tag("long")
    void longLinesAreReadOnlySoFarAheadAsMemoryAllows() throws Exception {
        write("list", "await go\n" + ("echo >> ran # " + "x".repeat(100_000) + "\n").repeat(500));
        Running run = start("HEADWAY_JAVA_OPTS=-Xmx40m headway -j2 -k -a list");
        eventually("some run", () -> read("ran").length() >= 20);
        write("go", "");
        assertThat(run.end()).isEqualTo(Ended.quietly(""));
        assertThat(read("ran")).hasSize(500);
    }

    @Test
    void onlyTheListedStatusesAreRetried() throws Exception {
        write("list", "exit 7\nexit 8\nexit 70\n");
        sh("headway -k --retries 2 --retry-delay 0 --retry-on-exit 7,64-78 --joblog log -j1 -a list");
        assertThat(read("log"))
                .contains("\"exit 7\",\"attempts\":3", "\"exit 8\",\"attempts\":1", "\"exit 70\",\"attempts\":3");
    }

    @Test
    void tooFastHasRetriesOfItsOwn() throws Exception {
        write("list", "case $HEADWAY_ATTEMPT in 3) exit 1;; 6) ;; *) exit 75;; esac\nexit 75\n");
        Ended ended = sh("headway --throttle-exit 75 --retries 1 --retry-delay 0 -a list");
        assertThat(ended.err())
                .isEqualTo("headway: line 2 failed (exit 75, 22 attempts): exit 75\nheadway: 1 succeeded, 1 failed\n");
    }

    @Test
    void theDelayDoublesUpToTheBackoff() {
        Options options = Arguments.parse(List.of("--retries", "9", "--backoff", "5s"));
        Retry retry = options.scheduler().build().defaults().retry();
        assertThat(IntStream.rangeClosed(1, 4)
                        .mapToLong(attempt -> retry.delayAfter(attempt).toSeconds()))
                .containsExactly(1L, 2L, 4L, 5L);
    }

    @Test
    void aLearnedLimitIsRefusedLessThanItsCeiling() throws Exception {
        write(
                "job",
                "for s in 1 2; do mkdir $s 2>/dev/null && { sleep 0.1; rmdir $s; exit; }; done; echo >> refused; exit 75");
        assertThat(sh("seq 60 | headway --adaptive -j30 --throttle-exit 75 --retry-delay 100ms -- sh job"))
                .isEqualTo(Ended.quietly(""));
        assertThat(read("refused").length()).isLessThan(60);
    }
}
