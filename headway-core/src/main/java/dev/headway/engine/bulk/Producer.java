package dev.headway.engine.bulk;

import static java.util.Objects.requireNonNull;

import dev.headway.engine.CapturedContext;
import dev.headway.engine.Engine;
import dev.headway.engine.Failures;
import dev.headway.engine.Work;
import dev.headway.engine.bulk.input.Inputs;
import dev.headway.task.TaskOptions;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Turns the inputs of one bulk run into tasks. One thread at a time reads; any may stop it. */
final class Producer<I extends @Nullable Object, R extends @Nullable Object> {
    /** Whoever drives a producer. */
    interface Driver<I extends @Nullable Object, R extends @Nullable Object> {
        /** On the reader's thread, before the item's task is added. */
        void onRead(Item<I, R> item);

        /** On any thread. */
        void onEnd(Item<I, R> item, @Nullable Throwable failure);

        /** On any thread, when reading may be possible again for another reason than an item's end. */
        void wake();
    }

    /** Whom a task works for: an item, or a chunk of them. */
    interface TaskOwner extends GroupedTask.EndListener {
        /** The task could not be added. */
        void fail(Throwable cause);
    }

    /** Held items with equal options share them, if one of about so many came before. */
    private static final int SHARED_OPTIONS = 1024;

    private final BulkJob<I> job;
    private final Engine engine;
    private final Driver<I, R> driver;
    private final Inputs<I> inputs;
    private final OpenTasks<R> openTasks;
    private final Lookahead lookahead;
    private final Records<I> records;
    private final @Nullable Chunker<I, R> chunker;

    // These belong to the reader.
    private boolean hasBegun;
    private @Nullable CapturedContext context;
    private @Nullable TaskOptions @Nullable [] sharedOptions;

    private volatile boolean exhausted;

    /** The waits of the tasks that found the queue full. */
    private final Set<CompletableFuture<?>> offers = ConcurrentHashMap.newKeySet();

    Producer(BulkJob<I> job, Records.Delivery delivery, Driver<I, R> driver) {
        this.job = job;
        this.engine = job.plan().engine();
        this.driver = driver;
        inputs = job.plan().source().open(driver::wake);
        openTasks = new OpenTasks<>(engine);
        lookahead = new Lookahead(job, openTasks, driver::wake);
        records = new Records<>(job.plan(), delivery, driver::wake);
        chunker = job.chunking() == null
                ? null
                : new Chunker<>(this, job.chunking(), engine.timeSource(), lookahead.most());
    }

    /** For the thread that begins the run, before the first read: a publisher may not keep what it sent earlier. */
    void connect() {
        inputs.connect();
    }

    /** Gives all tasks this thread's context, where else each gets that of the thread that reads it. */
    void fixContext() {
        context = engine.captureContext();
    }

    /**
     * Reads an input and adds its task, or skips it. Returns false if nothing can be read for now. Throws what the input
     * throws, and then counts as exhausted. The parameters are those of {@link Lookahead#room}.
     */
    boolean read(int held, int blocked, boolean mayGoPast) {
        if (exhausted || isCancelled()) {
            return false;
        }
        int unsent = chunker == null ? 0 : chunker.unsent();
        int room = offers.isEmpty() ? lookahead.room(held, blocked + unsent, mayGoPast) : 0;
        if (chunker != null && room == 0 && held == blocked + unsent) {
            // Nothing else could make room for the inputs that would fill the chunks.
            chunker.flush();
        } else if (chunker != null) {
            chunker.setReading(room > 0);
        }
        Item<I, R> item = room > 0 ? nextItem(room) : null;
        if (item != null) {
            take(item, held >= lookahead.usual());
        }
        return item != null;
    }

    private @Nullable Item<I, R> nextItem(int room) {
        try {
            if (!hasBegun) {
                hasBegun = true;
                records.open(inputs);
                if (isCancelled()) {
                    return null;
                }
            }
            if (!inputs.isReady(room)) {
                return null;
            }
            if (inputs.iterator().hasNext()) {
                return new Item<>(inputs.iterator().next(), this);
            }
        } catch (RuntimeException e) {
            stopReading();
            throw e;
        }
        stopReading();
        return null;
    }

    private void stopReading() {
        exhausted = true;
        endInput();
    }

    private void endInput() {
        lookahead.stop();
        inputs.stop();
        if (chunker != null) {
            chunker.flush();
        }
    }

    private void take(Item<I, R> item, boolean isPastLookahead) {
        Runnable start;
        try {
            start = switch (records.admit(item)) {
                case RUN -> prepare(item, isPastLookahead);
                case USE_STORED_RESULT -> item::endWithStoredResult;
                case SKIP -> null;
            };
        } catch (RuntimeException fromUserFunction) {
            driver.onRead(item);
            item.fail(fromUserFunction);
            return;
        }
        if (start != null && !isCancelled()) {
            driver.onRead(item);
            start.run();
        }
    }

    /** Asks the user's functions, and returns what sets the item going. */
    private Runnable prepare(Item<I, R> item, boolean isPastLookahead) {
        if (job.addsOwnTasks()) {
            return item::submit;
        }
        TaskOptions own = requireNonNull(job.plan().options().apply(item.input()), "withOptions returned null");
        TaskOptions options = isPastLookahead ? share(engine.withDefaults(own)) : engine.withDefaults(own);
        if (options.key().isPresent() || !options.anyKey().isEmpty()) {
            lookahead.noteKey();
        }
        if (chunker != null) {
            CapturedContext ofInput = context != null ? context : engine.captureContext();
            return () -> chunker.add(item, options, ofInput);
        }
        GroupedTask<R> task = new GroupedTask<>(engine, new Work(job.kind(), item), options, options.priority(), true);
        item.task = task;
        return () -> add(item, task);
    }

    private TaskOptions share(TaskOptions options) {
        if (sharedOptions == null) {
            sharedOptions = new TaskOptions[SHARED_OPTIONS];
        }
        int place = Math.floorMod(options.hashCode(), SHARED_OPTIONS);
        TaskOptions earlier = sharedOptions[place];
        if (earlier != null && earlier.equals(options)) {
            return earlier;
        }
        sharedOptions[place] = options;
        return options;
    }

    private void add(Item<I, R> item, GroupedTask<R> task) {
        if (context != null) {
            task.runIn(context);
        } else if (!engine.tasks().giveContext(task)) {
            openTasks.follow(task, item);
            return;
        }
        offer(task, item);
    }

    /** Adds a task, now or when the queue has room. Nothing is read meanwhile. Any thread may call this. */
    @SuppressWarnings("CollectionUndefinedEquality") // Waits are told apart by identity.
    void offer(GroupedTask<R> task, TaskOwner owner) {
        CompletableFuture<?> room;
        try {
            room = engine.tasks().offer(task);
        } catch (RuntimeException misfit) {
            owner.fail(misfit);
            return;
        }
        if (room == null) {
            openTasks.follow(task, owner);
            return;
        }
        offers.add(room);
        if (isCancelled()) {
            giveUpOffers();
        }
        room.whenComplete((unused, givenUp) -> {
            if (givenUp != null) {
                owner.fail(givenUp);
            } else {
                offer(task, owner);
            }
            offers.remove(room);
            driver.wake();
        });
    }

    /**
     * Ends the run: stops the reading, cancels the tasks that are left, and closes the journal. The future completes after
     * the last report of progress, and gives the failure to close the journal, if any.
     */
    CompletableFuture<@Nullable RuntimeException> stop() {
        // Before, or it would take a place that cancelling frees; and after, for one that was made meanwhile.
        giveUpOffers();
        openTasks.cancel();
        giveUpOffers();
        endInput();
        return records.close();
    }

    /** As {@link #stop}, for a run whose consumer has left. */
    void cancel() {
        stop().thenAccept(closingFailure -> {
            if (closingFailure != null) {
                Failures.log("Closing the journal of a bulk run failed", closingFailure);
            }
        });
    }

    private void giveUpOffers() {
        offers.forEach(wait -> wait.cancel(false));
    }

    void closeInput() {
        inputs.close();
    }

    /** For a run that has nobody to throw to. */
    void closeInputQuietly() {
        try {
            closeInput();
        } catch (Throwable thrown) {
            Failures.log("Closing the input of a bulk run threw", thrown);
        }
    }

    int lookahead() {
        return lookahead.usual();
    }

    Records<I> records() {
        return records;
    }

    boolean isExhausted() {
        return exhausted;
    }

    // What items and chunks call

    boolean isCancelled() {
        return openTasks.isCancelled();
    }

    BulkJob<I> job() {
        return job;
    }

    void onEnd(Item<I, R> item, @Nullable Throwable failure) {
        driver.onEnd(item, failure);
    }
}
