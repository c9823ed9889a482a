package dev.headway.cli;

import dev.headway.cli.input.Line;
import dev.headway.cli.joblog.Result;
import dev.headway.cli.output.Console;
import dev.headway.cli.output.Spool;
import dev.headway.cli.text.Text;

/** Counts the outcomes, and keeps the failed lines for the end. */
final class Summary {
    private final Spool lines = new Spool();
    private long succeeded;
    private long failed;
    private long cancelled;

    void add(Result result) {
        switch (result.status()) {
            case SUCCEEDED -> succeeded++;
            case FAILED -> {
                failed++;
                String attempts = result.attempts() > 1 ? ", " + result.attempts() + " attempts" : "";
                list(result, "failed (" + result.reason() + attempts + ")");
            }
            case CANCELLED -> {
                cancelled++;
                // Only these may have left something half done.
                if (result.attempts() > 0) {
                    list(result, "cancelled");
                }
            }
        }
    }

    long done() {
        return succeeded + failed + cancelled;
    }

    long failed() {
        return failed;
    }

    boolean allSucceeded() {
        return succeeded == done();
    }

    /** Off a terminal, a run in which every line ran and succeeded says nothing. */
    void print(Console console, long skipped, boolean hasReadAll) {
        if (failed + cancelled + skipped > 0 || console.canShowStatus()) {
            console.say(lines);
            if (cancelled > 0 && !hasReadAll) {
                console.say("the rest of the list was not read, and is not counted");
            }
            console.say(succeeded + " succeeded, " + failed + " failed"
                    + (cancelled > 0 ? ", " + cancelled + " cancelled" : "")
                    + (skipped > 0 ? ", " + skipped + " skipped" : ""));
        }
    }

    private void list(Result result, String outcome) {
        Line line = result.line();
        lines.write(Console.format("line " + line.number() + " " + outcome + ": " + Text.shortened(line.text())));
    }
}
