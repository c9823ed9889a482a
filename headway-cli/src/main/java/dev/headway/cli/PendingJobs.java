package dev.headway.cli;

import dev.headway.cli.input.Columns;
import dev.headway.cli.input.CsvRows;
import dev.headway.cli.input.Input;
import dev.headway.cli.input.JsonRecords;
import dev.headway.cli.input.Keys;
import dev.headway.cli.input.Line;
import dev.headway.cli.input.Lines;
import dev.headway.cli.input.ReferencedColumns;
import dev.headway.cli.joblog.History;
import dev.headway.cli.joblog.Resumption;
import dev.headway.cli.joblog.Unfinished;
import dev.headway.cli.output.Console;
import dev.headway.cli.text.Passwords;
import dev.headway.cli.text.Text;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The lines that need running: the list less what the job log has seen succeed, or the log's failures. */
final class PendingJobs {
    /** A pattern that has missed so many lines from the start is probably wrong. */
    private static final int MISSES_BEFORE_WARNING = 100;

    private final Options options;
    private final Console console;
    private final Input input;
    private final History history;
    private final Predicate<Line> isStillThere;
    private final Resumption resumption;
    private final AtomicLong skipped = new AtomicLong();
    private final Set<String> warnedOf = new HashSet<>();
    private @Nullable Input skippedInError;
    private long given;
    private boolean anyHasKey;

    /** With no list, it holds the failures. A line that has succeeded is skipped only if its result is still there. */
    PendingJobs(Options options, @Nullable Lines list, History history, Predicate<Line> isStillThere, Console console) {
        this.history = history;
        this.isStillThere = isStillThere;
        this.options = options;
        this.console = console;
        this.resumption = new Resumption(history);
        ReferencedColumns referenced =
                new ReferencedColumns(options.templates(), options.keyColumn, options.json, console::say);
        Input lines = list == null ? Input.of(history.failures()) : list;
        if (options.jsonl) {
            input = lines.map(new JsonRecords(referenced, list == null ? "the logged list" : list.name())::withFields);
        } else if (options.csv) {
            input = list == null
                    ? lines.map(Columns.forLoggedRows(referenced))
                    : new CsvRows(list, referenced, options.separator(), !options.noHeader);
        } else {
            input = lines;
        }
        warnOf(history);
    }

    static Lines openList(Options options) {
        return Lines.open(
                options.inputFile,
                options.encoding,
                options.nulSeparated,
                options.csv || options.jsonl ? Lines.LONGEST_RECORD : Lines.LONGEST_LINE);
    }

    /** For one thread. Returns null at the end. */
    @Nullable
    Line next() {
        if (skippedInError == null) {
            for (Line line = input.next(); line != null; line = input.next()) {
                if (!resumption.skips(line) || !isStillThere.test(line)) {
                    check(line);
                    return line;
                }
                skipped.incrementAndGet();
            }
            warnIfNoneHasKey();
            skippedInError = Input.of(resumption.skippedInError());
            skipped.addAndGet(-skippedInError.linesLeft());
        }
        return skippedInError.next();
    }

    @Nullable
    String keyOf(Line line) {
        if (options.keyColumn != null) {
            return Keys.ofValue(line.fields().getOrDefault(options.keyColumn, ""));
        }
        return options.keys == null ? null : options.keys.of(options.keyedText(line));
    }

    /** Ask once for each line, in the order of the list. */
    @Nullable
    Unfinished takeUnfinished(Line line) {
        return history.takeUnfinished(line.text());
    }

    boolean staysInDoubt(@Nullable Unfinished earlier) {
        return earlier != null && earlier.inDoubt() && !options.resend;
    }

    /** Why the line fails without running, if it does. */
    @Nullable
    String faultOf(Line line, @Nullable Unfinished earlier) {
        return staysInDoubt(earlier) ? "it may have taken effect, so only --resend sends it again" : line.fault();
    }

    long skipped() {
        return skipped.get();
    }

    long linesLeft() {
        return input.linesLeft();
    }

    private void warnOf(History history) {
        if (options.keep() == History.Keep.NOTHING && history.succeeded() > 0) {
            console.say("this new run sets aside " + history.succeeded()
                    + (history.succeeded() == 1 ? " success" : " successes") + " in " + options.jobLog
                    + ": --resume continues a run, and --resume-all skips what succeeded in any");
        }
        history.templates().stream()
                .filter(template -> !template.equals(
                        options.jobTemplate().stream().map(Passwords::hidden).toList()))
                .findFirst()
                .ifPresent(
                        template -> console.say("the command has changed, but lines are still skipped that succeeded "
                                + (template.isEmpty()
                                        ? "as shell commands"
                                        : "with " + Text.shortened(Text.shellQuoted(template)))));
    }

    private void check(Line line) {
        if (++given == 1 && line.fault() == null) {
            options.requireFits(line);
            options.command().warnOfHabits(console::say);
        }
        anyHasKey = anyHasKey || options.keys == null || !Keys.NONE.equals(keyOf(line));
        if (given == MISSES_BEFORE_WARNING) {
            warnIfNoneHasKey();
        }
        String text = line.text();
        // They are probably slips, and invisible. But trimming could send a command to the wrong file.
        boolean isArgument = !options.words.isEmpty() && !options.nulSeparated && !options.csv && !options.jsonl;
        if (isArgument && (text.endsWith(" ") || text.endsWith("\t")) && warnedOf.add("blank")) {
            console.say("line " + line.number() + " is the first to end in a blank, which stays in the argument");
        }
        if (text.indexOf('\uFEFF') >= 0 && warnedOf.add("mark")) {
            console.say(
                    "line " + line.number()
                            + " holds a byte-order mark, which stays in it: was a list without a last line break joined to another?");
        }
    }

    private void warnIfNoneHasKey() {
        if (given > 0 && !anyHasKey && warnedOf.add("key")) {
            console.say("--key matches no line so far, and such lines all share one key");
        }
    }
}
