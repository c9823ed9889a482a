package dev.headway.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.headway.cli.text.Text;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class RedisIT extends EndToEnd {
    private static final String PASSWORD = "sesame";

    private Running server;

    @Test
    void twoProcessesShareOneLimitAndJobsNeverSeeThePassword() throws Exception {
        String url = "redis://:" + PASSWORD + "@" + startRedis();
        String job = "echo + >> trace; env; await go; sleep 0.05; echo - >> trace\n";
        write("list", job.repeat(6));
        Running first = start("headway -j2 --name shared --redis " + url + " -a list");
        eventually(
                "the first process fills the limit", () -> read("trace").lines().count() == 2);
        // It reads its input once it has connected, and more blank lines than a pipe holds come after the jobs.
        Running second = start("{ cat list; yes '' 2>/dev/null | head -200000; sleep 0.5; touch go; } | "
                + "HEADWAY_REDIS_URL=" + url + " headway -j2 --name shared --lease 20s");
        for (Ended ended : new Ended[] {first.end(), second.end()}) {
            assertThat(ended.err()).isEmpty();
            assertThat(ended.status()).isZero();
            assertThat(ended.out()).contains("HEADWAY_JOB_ID=").doesNotContain(PASSWORD);
        }
        assertThat(read("trace")).hasLineCount(24);
        assertThat(peak(read("trace"))).isEqualTo(2);
    }

    @Test
    void ctrlCAndAnOrdinaryEndGiveSharedSlotsBack() throws Exception {
        String headway = "headway -j1 --name shared --lease 1h --redis redis://:" + PASSWORD + "@" + startRedis();
        write("list", "touch began; sleep 100\n");
        Running first = start("exec " + headway + " -a list");
        sh("await began; kill -INT -" + first.process().pid());
        assertThat(first.end().status()).isEqualTo(130);
        assertThat(sh("echo a | " + headway + " -- echo")).isEqualTo(Ended.quietly("a\n"));
        assertThat(sh("echo b | " + headway + " -- echo")).isEqualTo(Ended.quietly("b\n"));
    }

    @Test
    void noErrorShowsThePassword() throws Exception {
        String address = startRedis();
        assertRefusedWithoutPassword("--redis redis://:xyzzy@" + address, "WRONGPASS");
        assertRefusedWithoutPassword("--redis redis://:xyzzy/x@" + address, "percent-encode");
        assertRefusedWithoutPassword("--redis 'redis://:xyzzy x@" + address + "'", "not of the form");
        assertRefusedWithoutPassword("--rediss=redis://:xyzzy@" + address, "unknown option");
    }

    @Test
    @Tag("long")
    void anOutageIsAnnouncedOnce() throws Exception {
        String url = "redis://:" + PASSWORD + "@" + startRedis();
        Running run = start("exec headway -j1 --name n --redis " + url);
        run.process().outputWriter().append("echo a\n").flush();
        eventually("a job reports", () -> text(run.out()).equals("a\n"));
        server.process().destroyForcibly().waitFor();
        run.process().outputWriter().append("echo b\n").flush();
        eventually("it tells of the outage", () -> !text(run.err()).isEmpty());
        startRedis(Integer.parseInt(url.substring(url.lastIndexOf(':') + 1)));
        run.process().outputWriter().close();
        Ended ended = run.end();
        assertThat(ended.out()).isEqualTo("a\nb\n");
        assertThat(ended.err()).as("the outage and its end").hasLineCount(2);
    }

    @Test
    void aUnixSocketIsRefusedAsSuch() throws Exception {
        sh("echo true | headway -j1 --name n --redis redis-socket://$PWD/none")
                .assertRefused("Unix socket is not supported");
    }

    @Test
    void withoutRedisItsClientIsNotLoaded() throws Exception {
        Ended ended = sh("echo true | \"$JAVA_HOME/bin/java\" -verbose:class -jar \"$HEADWAY_JAR\"");
        assertThat(ended.out()).contains("dev.headway.cli.Job ").doesNotContain("io.lettuce", "io.netty");
    }

    private void assertRefusedWithoutPassword(String flag, String cause) throws Exception {
        Ended ended = sh("echo true | headway -j1 --name n " + flag);
        ended.assertRefused(cause);
        assertThat(ended.err()).doesNotContain("xyzzy");
    }

    private String startRedis() throws Exception {
        int port;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        return startRedis(port);
    }

    private String startRedis(int port) throws Exception {
        String program = Text.shellQuoted(System.getenv().getOrDefault("REDIS_SERVER", "redis-server"));
        boolean installed = sh("command -v " + program).status() == 0;
        assumeTrue(installed || "true".equals(System.getenv("CI")), program + " is not installed");
        assertThat(installed).as(program + " is installed").isTrue();
        server = start("exec " + program + " --bind 127.0.0.1 --save '' --requirepass " + PASSWORD + " --port " + port);
        eventually("Redis is ready", () -> text(server.out()).contains("Ready to accept"));
        return "127.0.0.1:" + port;
    }
}
