package dev.headway.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowsTest {
    private final List<String> warnings = new ArrayList<>();

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "name,note\nAda,\"a, b;\nc\"\nBo,\n",
                "\uFEFF\"name\",\"note\"\r\n\"Ada\",\"a, b;\r\nc\"\r\n\"Bo\",\"\"",
                "sep=;\nName;NOTE\nAda;\"a, b;\nc\"\n;\n\nBo;\n",
                "name\tnote\t\nAda\t\"a, b;\nc\"\t\nBo\t\t\n",
                "\"Q1\" people, by name\n,\nname,note\nAda,\"a, b;\nc\"\nBo,\n",
                "People,\n\nname,note\nAda,\"a, b;\nc\"\nBo,\n",
                "name, note\nAda, \"a, b;\nc\"\nBo, \n",
                "\uFEFFname,note\nAda,\"a, b;\nc\"\n\uFEFFname,note\nBo,\n"
            })
    void aCsvAsPeopleSaveItGivesTheSameJobs(String saved) throws Exception {
        for (List<String> names : List.of(List.of("name", "note"), List.of("1", "2"))) {
            List<Line> rows = csv(saved, "{" + names.get(0) + "}", "{" + names.get(1) + "}");
            assertThat(rows).map(Line::text).containsExactly("Ada,\"a, b;\nc\"", "Bo,");
            assertThat(rows).map(row -> row.fields().get(names.get(1))).containsExactly("a, b;\nc", "");
        }
        assertThat(warnings).singleElement().asString().contains("is taken as the header");
    }

    @Test
    void aRowKnowsTheLineOnWhichItBegins() throws Exception {
        assertThat(csv("Title\n\na,b\n\"1\n\n\",2\n\n3,4\n", "{a}"))
                .map(Line::number)
                .containsExactly(4L, 8L);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
                    a,b/1,2/3         | {a}        | line 3 of list has 1 cell, but line 1 has 2
                    a,b/1,2,3         | {a}        | line 2 of list has 3 cells, but line 1 has 2: put a value
                    a,b/1,2/"3,4/5,6  | {a}        | line 3 of list has a quote that is not closed
                    a,b/1,2           | {c}        | the header in line 1 of list has no column 'c': it has a, b
                    a,b/1,2           | {3}        | has no column '3'
                    a,email/1,2       | {a} {emial} | has no column 'emial'
                    a,b/1,2           | {a} {city} | has no column 'city'
                    a,b/1,2           | {a}@{host} | has no column 'host'
                    a,b/1,2           | {a} {c/.}  | has no column 'c'
                    a,b/1,2           | {a} {N (x)} | has no column 'N (x)'
                    a,A,a/1,2,3       | {a}        | has the column 'a' twice: use {1} or {3}
                    a,b;c/1,2;3       | {1}        | could be split at ',' or at ';'
                    """)
    void aCsvThatIsWrongOrAmbiguousIsRefusedWithTheLineAndTheCause(String rows, String command, String cause) {
        assertThat(catchThrowable(() -> csv(rows.replace('/', '\n'), command)))
                .message()
                .matches(text -> inFolder(text).contains(cause));
    }

    @Test
    void aScriptsOwnBracesStayText() throws Exception {
        assertThat(csv("a,b\n1,2\n", "{a} ${HOME} {print $1} {\"x\":1} {1..3} { print } %{url} {x,y}")
                        .get(0)
                        .fields())
                .isEqualTo(Map.of("a", "1"));
        assertThat(warnings).isEmpty();
    }

    @Test
    void noRowIsPassedOverInSilence() throws Exception {
        assertThat(csv("word\nword\n", "{word}")).hasSize(1);
        assertThat(warnings).isEmpty();
        assertThat(csv("1,2\na,b\n3,4\n", "{a}")).hasSize(1);
        assertThat(warnings).singleElement().asString().endsWith("the rows above it are no jobs");
    }

    @Test
    void anEmptyFileHasNoJobs() throws Exception {
        assertThat(csv("", "{a}")).isEmpty();
        assertThat(csv("\n,\n", "{1}")).isEmpty();
    }

    @Test
    void withoutAHeaderEveryRowIsAJob() throws Exception {
        Input rows = new CsvRows(lines("1;2\n1;2\n"), wanted("{2}"), null, false);
        assertThat(all(rows)).map(Line::text).containsExactly("1,2", "1,2");
    }

    @Test
    void jsonValuesKeepTheirDigitsAndStructure() throws Exception {
        String record =
                "{\"id\":12345678901234567890,\"p\":1.10,\"e\":1E3,\"s\":\"a\\nb\",\"n\":null,\"o\":{\"x\":[1.0,\"<\"]}}";
        assertThat(json(record, "{id} {p} {e} {s} {n} {o} {o.x}").get(0).fields())
                .isEqualTo(Map.of(
                        "id",
                        "12345678901234567890",
                        "p",
                        "1.10",
                        "e",
                        "1E3",
                        "s",
                        "a\nb",
                        "n",
                        "",
                        "o",
                        "{\"x\":[1.0,\"<\"]}",
                        "o.x",
                        "[1.0,\"<\"]"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    {"a":1,}          | line 2 of list is not valid JSON
                    {"a":1} {"a":2}   | line 2 of list is not valid JSON
                    [{"a":1}]         | line 2 of list is not a JSON object
                    {"a":"\\u0000"}   | the field 'a' in line 2 of list holds a NUL
                    """)
    void aRecordThatIsWrongIsRefusedWithTheLineAndTheCause(String record, String cause) {
        assertThat(catchThrowable(() -> json("{\"a\":1}\n" + record, "{a}"))).hasMessageContaining(cause);
    }

    @Test
    void onlyTheRecordsThatLackAFieldFail() throws Exception {
        assertThat(json("{\"b\":1}\n{\"a\":1}\n{}", "{a.}"))
                .map(Line::fault)
                .containsExactly("no field 'a': it has b", null, "no field 'a'");
    }

    @Test
    void aTabSeparatedCellMayBeginWithAQuote() throws Exception {
        assertThat(csv("a\tb\n\"Big\" Joe\t\"x\n\"\"y\"\" z\"\n\"Al\"\t5\" nail\n", "{a}{b}"))
                .map(Line::fields)
                .containsExactly(Map.of("a", "\"Big\" Joe", "b", "x\n\"y\" z"), Map.of("a", "Al", "b", "5\" nail"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"windows-1252", "UTF-16", "UTF-16LE", "x-UTF-16LE-BOM"})
    void aListMayHaveAnotherEncoding(String name) throws Exception {
        Path list = Files.writeString(folder.resolve("list"), "Zoë\r\n5 €\r\n", Charset.forName(name));
        assertThat(all(Lines.open(list, Charset.forName(name), false, 100)))
                .map(Line::text)
                .containsExactly("Zoë", "5 €");
    }

    @Test
    void aByteThatTheEncodingLacksIsBlamedOnItsLine() throws Exception {
        Path list = Files.write(folder.resolve("list"), new byte[] {'a', '\n', (byte) 0x81});
        assertThatThrownBy(() -> Lines.open(list, Charset.forName("windows-1252"), false, 100))
                .hasMessageMatching("line 2 of .* is not valid windows-1252");
    }

    private String inFolder(String message) {
        return message.replace(folder + "/", "");
    }

    private List<Line> csv(String text, String... words) throws IOException {
        return all(new CsvRows(lines(text), wanted(words), null, true));
    }

    private List<Line> json(String text, String word) throws IOException {
        return all(lines(text).map(new JsonRecords(wanted(word), "list")::withFields));
    }

    private ReferencedColumns wanted(String... words) {
        return new ReferencedColumns(List.of(words), null, false, warnings::add);
    }

    private Lines lines(String text) throws IOException {
        return Lines.open(Files.writeString(folder.resolve("list"), text), UTF_8, false, Lines.LONGEST_RECORD);
    }

    private static List<Line> all(Input input) {
        return Stream.generate(input::next).takeWhile(Objects::nonNull).toList();
    }
}
