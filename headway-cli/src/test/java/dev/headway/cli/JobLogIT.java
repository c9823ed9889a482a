package dev.headway.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class JobLogIT extends EndToEnd {
    private static final String RESUME = "headway -j1 --joblog log --resume -a list -- echo";

    @Test
    void theFormatOfVersionOneStaysAsItIs() throws Exception {
        write("list", "echo \"é\t\\\\\"\n\nexit 3\n");
        sh("headway -j1 --retries 1 --retry-delay 0 --joblog log -a list");
        String log = read("log")
                .replaceAll("\"\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d\\.\\d{3}Z\"", "TIME")
                .replaceAll(":\\d+\\.\\d{3},\"pass\".*", ":SECONDS}");
        assertThat(log.lines()).containsExactly("""
                {"format":"headway-joblog","version":1,"run":1,"line":1,"input":"echo \\"é\\t\\\\\\\\\\"",\
                "status":"succeeded","exit":0,"reason":null,"attempts":1,"started":TIME,"seconds":SECONDS}""", """
                {"format":"headway-joblog","version":1,"run":1,"line":3,"input":"exit 3",\
                "status":"failed","exit":3,"reason":"exit 3","attempts":2,"started":TIME,"seconds":SECONDS}""");
    }

    /** As 0.1.0 wrote it. Users keep such files: never change this text. */
    @Test
    void aStoredLogOfVersionOneStillResumes() throws Exception {
        write("log", """
                {"format":"headway-joblog","version":1,"run":1,"line":1,"input":"old","status":"succeeded","exit":0,\
                "reason":null,"attempts":1,"started":"2026-01-04T18:00:00.000Z","seconds":0.004}
                {"format":"headway-joblog","version":1,"run":2,"line":2,"input":"Zoë \\"東京\\"\\t\\\\","status":"succeeded",\
                "exit":0,"reason":null,"attempts":2,"started":"2026-01-05T09:30:12.048Z","seconds":0.117}
                {"format":"headway-joblog","version":1,"run":2,"line":3,"input":"slow","status":"failed","exit":null,\
                "reason":"timed out after 30s","attempts":4,"started":"2026-01-05T09:31:45.301Z","seconds":30.021}
                {"format":"headway-joblog","version":1,"run":2,"line":4,"input":"mended","status":"failed","exit":22,\
                "reason":"exit 22","attempts":4,"started":"2026-01-05T09:30:15.930Z","seconds":0.098}
                {"format":"headway-joblog","version":1,"run":2,"line":1,"input":"old","status":"cancelled","exit":null,\
                "reason":null,"attempts":0,"started":null,"seconds":null}
                {"format":"headway-joblog","version":1,"run":2,"line":4,"input":"mended","status":"succeeded","exit":0,\
                "reason":null,"attempts":1,"started":"2026-01-05T10:02:07.512Z","seconds":0.102}
                """);
        String stored = read("log");
        write("list", "old\nZoë \"東京\"\t\\\nslow\nmended\n");
        assertThat(sh(RESUME)).isEqualTo(new Ended(0, "old\nslow\n", "headway: 2 succeeded, 0 failed, 2 skipped\n"));
        assertThat(read("log")).startsWith(stored).hasLineCount(8);
    }

    @Test
    void aLogThatTheFirstReleaseWroteSkipsJustWhatSucceededInItsLastRun() throws Exception {
        String stored = Files.readString(Path.of("src/test/resources/release-0.1.0/joblog.jsonl"));
        List<String> done = List.of(
                "plain", "Zoë \"東京\" 🙂\t\\", "two\nlines", "<a&b>'\u0001\u2028", " spaced ", "twice", "mended");
        List<String> left =
                List.of("only in run 1", "twice", "fails \"é\"", "slow", "killed", "halts", "is cancelled", "spaced");
        write("log", stored);
        write("list", String.join("\0", done) + "\0" + String.join("\0", left));
        String resume = RESUME.replace("-j1", "-j1 -0");

        assertThat(sh(resume))
                .isEqualTo(new Ended(0, String.join("\n", left) + "\n", "headway: 8 succeeded, 0 failed, 7 skipped\n"));
        assertThat(read("log")).startsWith(stored).hasLineCount(16 + left.size());
        assertThat(sh(resume)).isEqualTo(new Ended(0, "", "headway: 0 succeeded, 0 failed, 15 skipped\n"));
    }

    @Test
    void aLogOfTheSecondReleaseResumesAndGainsNoPassword() throws Exception {
        String stored = Files.readString(Path.of("src/test/resources/release-0.2.0/joblog.jsonl"));
        String done = "plain\nZoë \"東京\"\nhttps://ada:s3cret@example.org/a\ntwice\nmended\n";
        String left = "only in run 1\nhttps://ada:wrong@example.org/a\ntwice\nfails\n";
        write("log", stored);
        write("job", "echo \"$1\"");
        write("list", done + left);
        String resume = RESUME.replace("echo", "sh job");

        assertThat(sh(resume)).isEqualTo(new Ended(0, left, "headway: 4 succeeded, 0 failed, 5 skipped\n"));
        assertThat(read("log")).startsWith(stored);
        assertThat(read("log").substring(stored.length())).doesNotContain("wrong");
        assertThat(sh(resume)).isEqualTo(new Ended(0, "", "headway: 0 succeeded, 0 failed, 9 skipped\n"));
        assertThat(sh("headway --joblog log --list-failed")).isEqualTo(Ended.quietly(""));

        write("log", stored);
        assertThat(sh("headway -j1 --joblog log --retry-failed"))
                .isEqualTo(Ended.quietly("https://ada:wrong@example.org/a\ntwice\nfails\n"));
    }

    @Test
    void ofTwinsTheOneThatFailedRunsAgain() throws Exception {
        write("list", "a\na\na\n");
        write("job", "[ $1 != 2 ] || [ -e ok ] && echo $1");
        String resume = RESUME.replace("echo", "sh job {#}");
        assertThat(sh(resume).out()).isEqualTo("1\n3\n");
        assertThat(sh("touch ok; " + resume + "; " + resume).out()).isEqualTo("2\n");
    }

    @Test
    void aFailedTwinRunsEvenIfItIsListedAlone() throws Exception {
        write("log", record("a", "succeeded").replace(":9", ":1") + record("a", "failed"));
        write("list", "a\n");
        assertThat(sh(RESUME)).isEqualTo(Ended.quietly("a\n"));
        assertThat(sh(RESUME).out()).isEmpty();
    }

    @Test
    void aLineThatSucceededInTwoRunsDoesNotStandInForItsTwin() throws Exception {
        write("log", record("a", "succeeded") + record("a", "succeeded").replace("\"run\":1", "\"run\":2"));
        write("list", "a\na\n");
        String resume = RESUME.replace("--resume", "--resume-all");
        assertThat(sh(resume + "; " + resume).out()).isEqualTo("a\n");
    }

    @Test
    void resumeAllSkipsWhatFailedOnlyLater() throws Exception {
        write("list", "a\n");
        sh(RESUME + "; headway --joblog log -a list -- false");
        assertThat(sh(RESUME.replace("--resume", "--resume-all")).err()).endsWith("1 skipped\n");
    }

    @Test
    void theLogItsFolderAndTheOutputAreSyncedWhileTheRunGoesOn() throws Exception {
        assumeTrue(sh("strace -o /dev/null true").status() == 0);
        write("list", "echo a\nawait go\n");
        Running run = start("strace -fy -o calls -e trace=fsync,fdatasync headway -j1 --joblog log -a list > out");
        eventually("a record is synced", () -> read("calls").matches("(?s).*/out>.*fdatasync\\(\\d+<[^>]*/log>.*"));
        assertThat(read("calls")).contains("<" + folder.toRealPath() + ">");
        write("go", "");
        assertThat(run.end().status()).isZero();
        assertThat(read("calls").lines().filter(call -> call.contains("fdatasync(")))
                .hasSize(2);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void resumeRepeatsAJobWhoseOutputMetAFullDisk() throws Exception {
        write("list", "a\n");
        sh(RESUME + " > /dev/full").assertRefused("cannot write to standard output");
        assertThat(sh(RESUME)).isEqualTo(Ended.quietly("a\n"));
    }

    @Test
    void resumeRepeatsAJobWhoseOutputAwaitedItsTurnInACrash() throws Exception {
        write("list", "await go; echo a\necho b\necho >> silent\n");
        String headway = "exec headway -k -j2 --joblog log --resume -a list";
        Running first = start(headway);
        eventually("the job without output is logged", () -> read("log").contains("silent"));
        first.process().destroyForcibly().waitFor();
        write("go", "");
        assertThat(sh(headway).out()).isEqualTo("a\nb\n");
        assertThat(read("silent")).hasLineCount(1);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aCommandThatOutlivedACrashIsNotStartedBesideItself() throws Exception {
        write("list", "echo + >> trace; await go; echo - >> trace\n");
        String headway = "exec headway --joblog log --resume -a list";
        Running first = start(headway);
        eventually("it runs", () -> !read("trace").isEmpty());
        first.process().destroyForcibly().waitFor();
        Running second = start(headway);
        eventually("it waits", () -> text(second.err()).contains("line 1 still runs"));
        write("go", "");
        assertThat(second.end().status()).isZero();
        assertThat(read("trace")).isEqualTo("+\n-\n+\n-\n");
        assertThat(logged("status")).containsExactly("cancelled", "succeeded");
    }

    @Test
    void aJobThatNeverStartedHasNullsInItsRecord() throws Exception {
        // The third line runs only after the second has been queued behind its key.
        write("list", "await go; false # k\nb # k\ntouch go\n");
        sh("headway -j2 --key '# k' --jobs-per-key 1 --fail-fast --joblog log -a list");
        assertThat(read("log")).contains("""
                {"format":"headway-joblog","version":1,"run":1,"line":2,"input":"b # k",\
                "status":"cancelled","exit":null,"reason":null,"attempts":0,"started":null,"seconds":null,"pass":1,"recipe":[]}
                """);
    }

    @Test
    void resumeMatchesByContentAndCountsDuplicates() throws Exception {
        write("log", record("a", "succeeded") + record("b", "failed") + record("c", "cancelled"));
        write("list", "new\nc\nb\na\na\n");
        assertThat(sh(RESUME.replace("-j1", "--dry-run")).out()).isEqualTo("echo new\necho c\necho b\necho a\n");
        assertThat(sh(RESUME)).isEqualTo(new Ended(0, "new\nc\nb\na\n", "headway: 4 succeeded, 0 failed, 1 skipped\n"));
        assertThat(sh(RESUME)).isEqualTo(new Ended(0, "", "headway: 0 succeeded, 0 failed, 5 skipped\n"));
    }

    @Test
    void aRunWithoutResumeKeepsTheOldRecordsAndStartsAfresh() throws Exception {
        write("log", record("a", "succeeded"));
        write("list", "a\n");
        assertThat(sh("headway --joblog log -a list -- false").err())
                .contains("this new run sets aside 1 success in log");
        assertThat(sh(RESUME)).isEqualTo(Ended.quietly("a\n"));
        assertThat(logged("run")).containsExactly("1", "2", "2");
    }

    @Test
    void aLastLineCutShortIsDroppedAndAWholeOneKept() throws Exception {
        write("list", "a\nb\n");
        String second = record("b", "succeeded");
        for (String cut : new String[] {second.substring(0, 5), second.substring(0, 70), "\0\0\0", second.strip()}) {
            write("log", record("a", "succeeded") + cut);
            assertThat(sh(RESUME).out()).isEqualTo(cut.endsWith("}") ? "" : "b\n");
            assertThat(logged("input")).containsExactly("a", "b");
            assertThat(read("log")).endsWith("}\n");
        }
    }

    @Test
    void aLogThatAnEditorSavedStillResumes() throws Exception {
        write("log", "\uFEFF" + record("a", "succeeded").replace("\n", "\r\n\r\n"));
        write("list", "a\nb\n");
        assertThat(sh(RESUME).out()).isEqualTo("b\n");
    }

    @Test
    void aFileThatWeCannotReadIsLeftAsItIs() throws Exception {
        assertLeftAlone("my notes", "log is not a headway job log");
        assertLeftAlone("{\"version\":1,\"input\":\"a\"}\n", "log is not a headway job log");
        assertLeftAlone("{\"format\":\"headway-joblog\",\"version\":2}\n", "has format version 2");
        assertLeftAlone(record("a", "failed") + "{\"form\n" + record("b", "failed"), "line 2 of the job log");
        assertLeftAlone(record("a", "failed") + record("b", "failed").replace("}", ",}"), "line 2 of the job log");
    }

    @Test
    void twoRunsCannotShareALog() throws Exception {
        Running first = start("echo 'touch began; await go' | headway --joblog log");
        sh("await began; echo true | headway --joblog log").assertRefused("in use by another run");
        write("go", "");
        assertThat(first.end().status()).isZero();
    }

    private void assertLeftAlone(String content, String cause) throws Exception {
        write("log", content);
        sh("echo true | headway --joblog log").assertRefused(cause);
        assertThat(read("log")).isEqualTo(content);
    }

    private static String record(String input, String status) {
        return """
                {"format":"headway-joblog","version":1,"run":1,"line":9,"input":"%s","status":"%s","later":[1]}
                """.formatted(input, status);
    }

    @Test
    void aRecordHasTheCommandAndTheEndOfAFailuresErrors() throws Exception {
        sh(
                "echo 'a b' | headway --retries 1 --retry-delay 0 --joblog log -- sh -c 'seq 1000 >&2; echo try $HEADWAY_ATTEMPT >&2; false'");
        assertThat(logged("command"))
                .singleElement()
                .asString()
                .startsWith("sh -c 'seq 1000")
                .endsWith("false' 'a b'");
        assertThat(logged("stderr").get(0)).hasSize(2_000).endsWith("999\n1000\ntry 2\n");
    }

    @Test
    void resumeTellsOfAChangedCommandAndSkipsAsBefore() throws Exception {
        write("list", "a\n");
        sh(RESUME);
        assertThat(sh(RESUME + " new")).isEqualTo(new Ended(0, "", """
                headway: the command has changed, but lines are still skipped that succeeded with -- echo
                headway: 0 succeeded, 0 failed, 1 skipped
                """));
    }

    @Test
    void resumeAllSkipsWhatSucceededInAnyRun() throws Exception {
        write("log", record("a", "succeeded") + record("b", "succeeded").replace("\"run\":1", "\"run\":2"));
        write("list", "a\nb\nc\n");
        assertThat(sh(RESUME.replace("--resume", "--resume-all")).out()).isEqualTo("c\n");
    }

    @Test
    void failuresAreListedAndRunAgainByTheLoggedCommand() throws Exception {
        write("list", "x/a.txt\nx/b.txt\nx/b.txt\nx/c.txt\n");
        write("job", "[ -e ok$2 ] && echo $1 $2");
        sh("touch ok1 ok3; headway -j1 --template --joblog log -a list -- sh job {/.} {#}");
        assertThat(sh("headway --joblog log --list-failed")).isEqualTo(Ended.quietly("x/b.txt\nx/c.txt\n"));
        assertThat(sh("touch ok2; headway --joblog log --retry-failed").out()).isEqualTo("b 2\n");
        assertThat(sh("headway --joblog log --list-failed -0")).isEqualTo(Ended.quietly("x/c.txt\0"));
        assertThat(sh("headway --joblog log --retry-failed -- echo {/}").out()).isEqualTo("c.txt\n");
        assertThat(sh("headway --joblog log --retry-failed")).isEqualTo(Ended.quietly(""));
    }

    @Test
    void failuresOfOneCommandAreNotRunByAnother() throws Exception {
        sh("echo 'touch made' | headway --joblog log -- false; echo false | headway --joblog log --resume");
        sh("headway --joblog log --retry-failed").assertRefused("does not name one command");
        assertThat(folder.resolve("made")).doesNotExist();
    }

    @Test
    void failedRowsKeepTheirHeader() throws Exception {
        write("list", "Name;Note\nAda;\"a,\nb\"\n");
        sh("headway --csv --joblog log -a list -- false {name}");
        assertThat(sh("headway --joblog log --list-failed").out()).isEqualTo("Name,Note\nAda,\"a,\nb\"\n");
        assertThat(sh("headway --joblog log --retry-failed -- echo {note}")).isEqualTo(Ended.quietly("a,\nb\n"));
    }

    @Test
    void theFirstReleasesFailuresAreListedButNotRunAsCommands() throws Exception {
        Files.copy(Path.of("src/test/resources/release-0.1.0/joblog.jsonl"), folder.resolve("log"));
        assertThat(sh("headway --joblog log --list-failed").out().lines())
                .containsExactly("halts", "twice", "fails \"é\"", "slow", "killed");
        sh("headway --joblog log --retry-failed").assertRefused("does not name one command");
    }

    @Test
    @Tag("long")
    void aLogThatDoesNotFitInMemoryIsRefusedWithTheWayOut() throws Exception {
        write(
                "log",
                IntStream.range(0, 800_000)
                        .mapToObj(i -> record("" + i, "succeeded"))
                        .collect(Collectors.joining()));
        sh("echo a | HEADWAY_JAVA_OPTS='-Xmx24m' headway --joblog log --resume -- echo")
                .assertRefused("give Java more");
    }
}
