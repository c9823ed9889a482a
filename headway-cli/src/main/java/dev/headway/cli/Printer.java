package dev.headway.cli;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.headway.Scheduler;
import dev.headway.cli.joblog.Result;
import dev.headway.cli.output.Console;
import dev.headway.cli.output.Hold;
import dev.headway.cli.output.JobOutput;
import dev.headway.cli.output.ProgressBar;
import dev.headway.cli.text.Problem;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** Prints the jobs that have ended, the progress and the summary, all on one thread, which a full pipe may block. */
final class Printer {
    private static final long REDRAW_MILLIS = 100;

    private final Options options;
    private final InputReader reader;
    private final PendingJobs pending;
    private final Console console;
    private final Consumer<Throwable> abort;

    private final Queue<Runnable> inbox = new ConcurrentLinkedQueue<>();
    private final Semaphore wakeUps = new Semaphore(0);
    private final AtomicLong printed = new AtomicLong();
    private final Map<Long, Ended> awaitingTurn = new HashMap<>();
    private final Map<Long, Job> linesAwaitingTurn = new HashMap<>();
    private final Summary summary = new Summary();
    private final ProgressBar progressBar = new ProgressBar();
    private boolean broken;

    private record Ended(Job job, Runnable whenPrinted) {}

    Printer(Options options, InputReader reader, PendingJobs pending, Console console, Consumer<Throwable> abort) {
        this.options = options;
        this.reader = reader;
        this.pending = pending;
        this.console = console;
        this.abort = abort;
    }

    /** For any thread. The action does not run if the job's output is lost. */
    void add(Job job, Result result, Runnable whenPrinted) {
        inbox.add(() -> {
            printing(() -> summary.add(result));
            printInTurn(new Ended(job, whenPrinted));
            job.handedOver.complete(null);
        });
        // Waiting jobs are cancelled by the million, and it is the waking that takes the time.
        if (result.attempts() > 0 || result.status() != Result.Status.CANCELLED) {
            wake();
        }
    }

    /** For any thread. A job that still runs has whole lines to print. */
    void addLines(Job job) {
        inbox.add(() -> {
            if (options.keepOrder && job.sequence != printed()) {
                linesAwaitingTurn.put(job.sequence, job);
            } else {
                print(job, () -> {});
            }
        });
        wake();
    }

    /** For any thread, which so does not wait for a full pipe. */
    void addMessage(String message) {
        inbox.add(() -> console.say(message));
        wake();
    }

    /** For any thread. Makes the printer look at once, rather than at its next redraw. */
    void wake() {
        wakeUps.release();
    }

    /** For any thread. */
    long printed() {
        return printed.get();
    }

    void printUntilDone(Scheduler scheduler, LongSupplier bytes) throws InterruptedException {
        boolean typedInput = options.readsStandardInput() && console.inputIsTerminal();
        boolean showsProgress = console.canShowStatus() && !typedInput;
        long start = System.nanoTime();
        long drawn = start;
        while (!reader.endedAt(summary.done())) {
            Runnable next = inbox.poll();
            if (next != null) {
                next.run();
            } else if (wakeUps.tryAcquire(REDRAW_MILLIS, MILLISECONDS)) {
                wakeUps.drainPermits();
            }
            long now = System.nanoTime();
            if (showsProgress && !broken && now - drawn >= MILLISECONDS.toNanos(REDRAW_MILLIS)) {
                drawn = now;
                printing(() -> drawProgress(scheduler, bytes.getAsLong(), Duration.ofNanos(now - start)));
            }
        }
        printing(console::hideStatus);
    }

    void printSummary() {
        printing(() -> summary.print(console, pending.skipped(), reader.hasReadAll()));
    }

    boolean allSucceeded() {
        return summary.allSucceeded();
    }

    private void printInTurn(Ended ended) {
        awaitingTurn.put(options.keepOrder ? ended.job().sequence : printed(), ended);
        JobOutput output = ended.job().output;
        if (output != null && awaitingTurn.size() > InputReader.LOOKAHEAD) {
            printing(output::saveMemory);
        }
        while (awaitingTurn.containsKey(printed())) {
            Ended next = requireNonNull(awaitingTurn.remove(printed.getAndIncrement()));
            linesAwaitingTurn.remove(next.job().sequence);
            print(next.job(), next.whenPrinted());
            next.job().printed.complete(null);
        }
        Job nowFirst = linesAwaitingTurn.remove(printed());
        if (nowFirst != null) {
            print(nowFirst, () -> {});
        }
    }

    private void print(Job job, Runnable whenPrinted) {
        JobOutput output = job.output;
        if (!broken) {
            printing(() -> {
                if (output != null) {
                    console.print(output);
                }
                whenPrinted.run();
            });
        }
    }

    private void drawProgress(Scheduler scheduler, long bytes, Duration elapsed) {
        console.showStatus(progressBar.line(
                new ProgressBar.Counts(
                        summary.done(),
                        scheduler.stats().running(),
                        summary.failed(),
                        reader.accepted(),
                        pending.linesLeft(),
                        bytes),
                Hold.of(scheduler),
                elapsed));
    }

    private void printing(Runnable action) {
        try {
            action.run();
        } catch (Console.Closed | Problem e) {
            broken = true;
            abort.accept(e);
        }
    }
}
