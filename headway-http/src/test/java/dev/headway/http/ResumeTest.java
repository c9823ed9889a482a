package dev.headway.http;

import static dev.headway.task.TaskOptions.options;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headway.Scheduler;
import dev.headway.task.Retry;
import dev.headway.task.Task;
import dev.headway.task.TaskOptions;
import dev.headway.task.TaskStatus;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ResumeTest extends HttpFixture {
    private static final String TAG = "ETag: \"a\"";
    private static final String REST = "Content-Range: bytes 4-7/8";
    private static final String MODIFIED = "Last-Modified: Mon, 01 Jan 2024 00:00:00 GMT";
    private static final String LATER = "Date: Mon, 01 Jan 2024 00:01:00 GMT";
    private static final TaskOptions OFTEN = options().withRetry(Retry.fixed(5, Duration.ZERO));

    @TempDir
    Path directory;

    @Test
    void aFileArrivesFromAServerThatCutsEveryResponse() throws Exception {
        String file =
                IntStream.range(10_000, 30_000).mapToObj(Integer::toString).collect(Collectors.joining());
        var task = download(OFTEN);
        server.next().begin(200, 100_000, file.substring(0, 40_000), TAG).hangUp();
        nextFrom(40_000)
                .begin(206, 60_000, file.substring(40_000, 80_000), TAG, "Content-Range: bytes 40000-99999/100000")
                .hangUp();
        nextFrom(80_000).reply(206, file.substring(80_000), TAG, "Content-Range: bytes 80000-99999/100000");
        assertSaved(task, file);
    }

    @Test
    void anOldEnoughDateServesAsValidator() throws Exception {
        var task = download(RETRIED);
        cut(MODIFIED, LATER);
        var call = server.next();
        assertThat(call.head()).contains("Range: bytes=4-", MODIFIED.replace("Last-Modified", "If-Range"));
        call.reply(206, "done", REST);
        assertSaved(task, "partdone");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ETag: W/\"a\"",
                "ETag: unquoted",
                "ETag: W/\"a\"|" + MODIFIED + "|" + LATER,
                MODIFIED,
                MODIFIED + "|Date: Mon, 01 Jan 2024 00:00:59 GMT",
                TAG + "|Content-Encoding: gzip"
            })
    void bytesThatMayDifferNextTimeAreNotContinued(String headers) throws Exception {
        var task = download(RETRIED);
        cut(headers.split("\\|"));
        assertStartsOver(task);
    }

    @Test
    void aChangedFileReplacesThePart() throws Exception {
        var task = download(OFTEN);
        cut("ETag: \"older\"");
        server.next().begin(200, 3, "n", TAG).hangUp();
        nextFrom(1).reply(206, "ew", TAG, "Content-Range: bytes 1-2/3");
        assertSaved(task, "new");
    }

    @ParameterizedTest
    @CsvSource({
        "206, done, " + TAG,
        "206, done, " + REST,
        "206, done, " + REST + "|ETag: \"b\"",
        "206, done, " + REST + "|" + TAG + "|Content-Encoding: gzip",
        "206, don, " + REST + "|" + TAG,
        "206, tdone, Content-Range: bytes 3-7/8|" + TAG,
        "206, do, Content-Range: bytes 4-5/8|" + TAG,
        "206, do, Content-Range: bytes 4-5/*|" + TAG,
        "206, done!, Content-Range: bytes 4-8/9|" + TAG,
        "206, done, Content-Range: bytes 4-7/99999999999999999999|" + TAG,
        "200, done, " + REST + "|" + TAG,
        "416, page, Content-Range: bytes */4"
    })
    void aMisansweredRangeStartsOverInTheSameAttempt(int status, String body, String headers) throws Exception {
        var task = download(RETRIED);
        cut(TAG);
        nextFrom(4).reply(status, body, headers.split("\\|"));
        assertStartsOver(task);
    }

    @ParameterizedTest
    @ValueSource(strings = {"do", "done and more"})
    void aBodyThatBeliesItsRangeStartsOver(String body) throws Exception {
        var task = download(RETRIED);
        cut(TAG);
        nextFrom(4)
                .write("HTTP/1.1 206 Part\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n")
                .write(TAG + "\r\n" + REST + "\r\n\r\n%x\r\n%s\r\n0\r\n\r\n".formatted(body.length(), body));
        assertStartsOver(task);
    }

    @Test
    void aCancelAfterStartingOverClosesBothConnections() throws Exception {
        var task = download(RETRIED);
        cut(TAG);
        nextFrom(4).begin(206, 100, "part").assertClosedByClient();
        var second = server.next().begin(200, 8, "ne", TAG);
        awaitPartOf(2);
        task.cancel(true);
        second.assertClosedByClient();
        assertThat(files()).isEmpty();
    }

    @Test
    void aRangeOfTheCallersIsLeftAlone() throws Exception {
        var request =
                HttpRequest.newBuilder(server.uri()).header("Range", "bytes=2-").build();
        var task = http.download(request, directory.resolve("file"), RETRIED);
        cut(TAG);
        var call = server.next();
        assertThat(call.head()).filteredOn(line -> line.contains("Range")).containsExactly("Range: bytes=2-");
        call.reply(206, "rtdone", TAG, "Content-Range: bytes 2-7/8");
        assertThat(statusFailureOf(task).statusCode()).isEqualTo(206);
        assertThat(files()).isEmpty();
    }

    @Test
    void onlyAGetIsContinued() throws Exception {
        var task = http.download(request("PUT"), directory.resolve("file"), RETRIED);
        cut(TAG);
        assertStartsOver(task);
    }

    @ParameterizedTest
    @CsvSource({"/one?signature=2, true", "/another?signature=1, false"})
    void aRedirectIsContinuedOnlyIfItLeadsToTheSamePlace(String location, boolean continued) throws Exception {
        var task = new HttpTasks(scheduler, FOLLOWING).download(get(), directory.resolve("file"), RETRIED);
        server.next().reply(302, "", "Location: /one?signature=1");
        cut(TAG);
        server.next().reply(302, "", "Location: " + location);
        nextFrom(4).reply(206, "done", TAG, REST);
        if (continued) {
            assertSaved(task, "partdone");
        } else {
            assertStartsOver(task);
        }
    }

    @Test
    void thePartOutlastsATimeoutAndAnErrorPage() throws Exception {
        var task = download(OFTEN.withTimeout(TIMEOUT));
        server.next().begin(200, 8, "part", TAG);
        awaitPartOf(4);
        time.advance(TIMEOUT);
        nextFrom(4).reply(503, "busy");
        nextFrom(4).reply(206, "done", TAG, REST);
        assertSaved(task, "partdone");
    }

    @Test
    void thePartOutlastsThrottledRetries() throws Exception {
        var task = download(TIMED.withRetry(ONCE_MORE.withThrottledRetries(2)));
        server.next().reply(429, "");
        server.next().begin(200, 8, "part", TAG);
        awaitPartOf(4);
        time.advance(TIMEOUT);
        nextFrom(4).reply(429, "");
        nextFrom(4).reply(206, "done", TAG, REST);
        assertSaved(task, "partdone");
    }

    @Test
    void anAttemptThatRunsOnBesideItsRetryWritesAFileOfItsOwn() throws Exception {
        var wide = Scheduler.builder().maxConcurrency(2).timeSource(time).build();
        var task = new HttpTasks(wide, CLIENT)
                .download(
                        get(),
                        directory.resolve("file"),
                        OFTEN.withTimeout(TIMEOUT).withInterruptible(false));
        var late = server.next().begin(200, 8, "part", TAG);
        awaitPartOf(4);
        time.advance(TIMEOUT);
        var retry = server.next().begin(200, 3, "ne", "ETag: \"b\"");
        awaitPartOf(2);
        late.write("done");
        awaitUntil(() -> wide.stats().running() == 1);
        retry.write("w");
        await(wide.whenIdle());
        awaitUntil(() -> files().size() == 1);
        assertSaved(task, "new");
    }

    @Test
    void nothingIsLeftByTheTimeTheRetriesHaveRunOut() throws Exception {
        var seen =
                download(RETRIED).handle((file, failure) -> directory.toFile().list());
        cut(TAG);
        nextFrom(4).begin(206, 4, "do", TAG, REST).hangUp();
        assertThat(await(seen)).isEmpty();
    }

    @Test
    void nothingIsLeftByTheTimeAFailureIsFinal() throws Exception {
        var seen = download(OFTEN).handle((file, failure) -> directory.toFile().list());
        cut(TAG);
        nextFrom(4).reply(404, "gone");
        assertThat(await(seen)).isEmpty();
    }

    @Test
    void aCancelBetweenAttemptsDeletesThePart() throws Exception {
        var task = backingOff();
        task.cancel(false);
        assertThat(files()).isEmpty();
    }

    @Test
    void aPartThatSomebodyDeletedStartsOver() throws Exception {
        var task = backingOff();
        Files.delete(files().get(0));
        time.advance(TIMEOUT);
        assertStartsOver(task);
    }

    private Task<Path> backingOff() throws Exception {
        var task = download(options().withRetry(Retry.fixed(1, TIMEOUT)));
        cut(TAG);
        awaitUntil(() -> task.status() == TaskStatus.BACKING_OFF);
        assertThat(files()).hasSize(1);
        return task;
    }

    private Task<Path> download(TaskOptions options) {
        return http.download(get(), directory.resolve("file"), options);
    }

    private void cut(String... headers) throws Exception {
        var call = server.next().begin(200, 8, "part", headers);
        awaitPartOf(4);
        call.hangUp();
    }

    private void awaitPartOf(long length) throws Exception {
        awaitUntil(() -> files().stream().anyMatch(file -> file.toFile().length() == length));
    }

    private RawServer.Call nextFrom(long offset) throws IOException {
        var call = server.next();
        assertThat(call.head()).contains("Range: bytes=" + offset + "-", "If-Range: \"a\"");
        return call;
    }

    private void assertStartsOver(Task<Path> task) throws Exception {
        var call = server.next();
        assertThat(call.head()).noneMatch(line -> line.contains("Range"));
        call.reply(200, "new");
        assertSaved(task, "new");
    }

    private void assertSaved(Task<Path> task, String content) throws Exception {
        assertThat(await(task)).hasContent(content);
        assertThat(files()).containsExactly(await(task));
    }

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.toList();
        }
    }
}
