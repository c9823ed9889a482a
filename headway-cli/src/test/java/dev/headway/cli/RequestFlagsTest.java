package dev.headway.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.headway.cli.input.Line;
import dev.headway.cli.joblog.JobLog;
import dev.headway.cli.output.Console;
import dev.headway.cli.text.Problem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** From the flags and a list to the requests, without sending any. */
class RequestFlagsTest {
    private static final String SITE = "http://127.0.0.1";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a b/c?d#e&f=+%41 | /u/a%20b%2Fc%3Fd%23e%26f%3D%2B%2541?q=a%20b%2Fc%3Fd%23e%26f%3D%2B%2541&n=1
            ../é             | /u/..%2F%C3%A9?q=..%2F%C3%A9&n=1
            {#}              | /u/%7B%23%7D?q=%7B%23%7D&n=1
            """)
    void aValueStaysInItsPlaceInTheUrl(String value, String path) throws Exception {
        assertThat(shown(value, "--url", SITE + "/u/{}?q={}&n={#}")).isEqualTo("GET " + SITE + path);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ".", ".."})
    void aValueCannotLeadToAnotherResource(String value) {
        assertThatThrownBy(() -> shown("id,x\n" + value + ",1", "--csv", "--url", SITE + "/u/{id}"))
                .hasMessageContaining("empty, . or ..");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            --csv   | a,b,c¶"x"",""y\\",007,-1.5 | {"a":"<{a}>","b":{b},"c":{c},"d":{}} | {"a":"<x\\",\\"y\\\\>","b":"007","c":-1.5,"d":{}}
            --jsonl | {"a":"1","o":{"n":null}}   | {"a":{a},"o":{o},"s":"{o}"}          | {"a":"1","o":{"n":null},"s":"{\\"n\\":null}"}
            --jsonl | {"a":1}                    | {"record":{}}                        | {"record":{"a":1}}
            -k      | 1,"x":2                    | {"v":{}}                             | {"v":"1,\\"x\\":2"}
            -k      | x                          | {}                                   | {}
            """)
    void aValueCannotChangeTheShapeOfTheBody(String flag, String list, String template, String body) throws Exception {
        assertThat(shown(list.replace('¶', '\n'), flag, "--url", SITE, "--body", template))
                .isEqualTo("POST " + SITE + "/ " + body);
    }

    @Test
    void headersAreWrittenAsForCurl() throws Exception {
        Path file =
                Files.writeString(folder.resolve("headers"), "\uFEFF# ours\r\nX-A: 1\r\n\r\nx-a:2\r\nAccept:\r\nX-B;");
        Options options = options("a", "--url", SITE, "-H", "@" + file, "-H", "User-Agent: me {}");
        assertThat(options.request().fill(first(options)).headers().map())
                .isEqualTo(Map.of("X-A", List.of("1", "2"), "X-B", List.of(""), "User-Agent", List.of("me a")));
    }

    @Test
    void aValueCannotAddAHeader() {
        assertThatThrownBy(() -> shown("a,b\n\"1\nX: 2\",", "--csv", "--url", SITE, "-H", "Y: {a}"))
                .hasMessage("the header Y can hold only printable ASCII");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --url {}                             | must begin with a host that no row changes
            --url http://127.0.0.1{}             | must begin with a host that no row changes
            --url http://a_b/{}                  | --url has not a valid host name
            --url SITE --body a={}               | --body is not JSON
            --url SITE --json                    | --json needs --jsonl, or --csv with a header
            --url SITE --csv -X POST             | would hold nothing of their rows: add --json
            --url SITE --jsonl -H Key:s3cret     | would hold nothing of their rows: add --json
            --url SITE -H s3cret                 | -H number 1 is not a header
            --url SITE -H Key: s3cret            | quote each header
            --url SITE --headr=Key:s3cret        | unknown option --headr
            --url SITE -H @/dev/null             | finds no header in /dev/null
            --url SITE -H Content-Length:1       | which only Headway can
            --url SITE --resend                  | --resend needs --resume
            --url SITE -- echo                   | --url runs no command
            -H Key:s3cret                        | -H needs --url
            --download d -X PUT                  | do not go with --download
            --encoding klingon                   | is not an encoding
            """)
    void wrongUsageIsNamedAndShowsNoSecret(String flags, String cause) {
        assertThatThrownBy(() -> shown("a", flags.replace("SITE", SITE).split(" ")))
                .isInstanceOf(Problem.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining("s3cret");
    }

    private String shown(String list, String... flags) throws IOException {
        Options options = options(list, flags);
        return options.request().display(first(options));
    }

    private Options options(String list, String... flags) throws IOException {
        Options options = Arguments.parse(List.of(flags));
        options.inputFile = Files.writeString(folder.resolve("list"), list);
        options.complete();
        return options;
    }

    private static Line first(Options options) {
        return new PendingJobs(
                        options,
                        PendingJobs.openList(options),
                        JobLog.peek(null, options.keep()),
                        line -> true,
                        new Console())
                .next();
    }
}
