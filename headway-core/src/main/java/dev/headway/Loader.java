package dev.headway;

import static java.util.Objects.requireNonNull;

import dev.headway.engine.Engine;
import dev.headway.engine.JoinableFuture;
import dev.headway.engine.Mutex;
import dev.headway.engine.Work;
import dev.headway.task.InputFunction;
import dev.headway.task.Task;
import dev.headway.task.TaskFunction;
import dev.headway.task.TaskOptions;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Collects single inputs into calls that carry many, as for embeddings or a lookup by ids. Any thread may use it.
 *
 * <pre>{@code
 * Loader<Long, User> users = scheduler.newBlockingLoader(100, ids -> database.usersById(ids));
 * CompletableFuture<User> user = users.load(42L);
 * }</pre>
 *
 * <p>One task serves many inputs. It goes on taking inputs, up to the loader's size, until the limits let it start. So an idle
 * scheduler adds no delay, and a busy one sends full calls. The task belongs to no one caller, and gets no caller's context.
 * Its results are handed out one after another, so a callback on one must not block until another is there.
 *
 * @param <I> the inputs' type, with {@code equals} and {@code hashCode}
 * @param <R> the results' type
 */
public final class Loader<I, R extends @Nullable Object> {
    /** One task, and the inputs that it serves. */
    private final class Call {
        final Set<Entry> entries = new LinkedHashSet<>();

        @Nullable
        Task<?> task;
    }

    /** One input, and those who wait for it. It takes no more callers once it has none. */
    private final class Entry {
        final I input;
        final Set<CompletableFuture<R>> callers = Collections.newSetFromMap(new IdentityHashMap<>(2));

        @Nullable
        Call call;

        Entry(I input) {
            this.input = input;
        }
    }

    private final Engine engine;
    private final int maxSize;
    private final Work.Kind kind;
    private final InputFunction<List<I>, ?> function;
    private final TaskOptions options;
    private final Map<I, Entry> byInput = new ConcurrentHashMap<>();

    /** Guards the calls and the entries. */
    private final Mutex lock = new Mutex();

    /** The call that still takes inputs, if any. */
    private @Nullable Call open;

    Loader(Engine engine, int maxSize, Work.Kind kind, InputFunction<List<I>, ?> function, TaskOptions options) {
        this.engine = engine;
        this.maxSize = Scheduler.atLeast(1, maxSize, "maxSize");
        this.kind = kind;
        this.function = requireNonNull(function, "task");
        this.options = engine.withDefaults(options);
    }

    /**
     * Asks for one input's result. Equal inputs that wait or run share one answer, and nothing is kept afterwards.
     *
     * @param input the input
     * @return a future of the caller's own. It fails as the task does, or with {@link NoSuchElementException} if the task's map
     *     lacks the input. The task is cancelled when the futures of all its callers are.
     */
    public CompletableFuture<R> load(I input) {
        CompletableFuture<R> caller = new JoinableFuture<>();
        Entry entry = new Entry(requireNonNull(input, "input"));
        entry.callers.add(caller);
        for (Entry other; (other = byInput.putIfAbsent(input, entry)) != null; byInput.remove(input, other)) {
            Entry shared = other;
            if (lock.get(() -> !shared.callers.isEmpty() && shared.callers.add(caller))) {
                return leavingOnCompletion(caller, shared);
            }
        }
        Call newCall = lock.<@Nullable Call>get(() -> addToOpenCall(entry));
        if (newCall != null) {
            submit(newCall);
        }
        return leavingOnCompletion(caller, entry);
    }

    /** Returns the call if it is a new one. */
    private @Nullable Call addToOpenCall(Entry entry) {
        Call call = open != null && open.entries.size() < maxSize ? open : new Call();
        call.entries.add(entry);
        entry.call = call;
        boolean isNew = call != open;
        open = call;
        return isNew ? call : null;
    }

    @SuppressWarnings("NullAway") // On JDK 17 it cannot read a nullable type argument.
    private void submit(Call call) {
        Task<@Nullable Map<I, R>> task;
        try {
            task = engine.tasks()
                    .addWithoutContext(
                            new Work(kind, (TaskFunction<@Nullable Object>) context -> attempt(call)), options);
        } catch (RuntimeException misfit) {
            answer(call, null, misfit);
            return;
        }
        // Its first caller does not have its future yet, so the call cannot have been given up.
        lock.run(() -> call.task = task);
        task.whenComplete((results, failure) -> answer(call, results, failure));
    }

    private @Nullable Object attempt(Call call) throws Exception {
        List<I> inputs = lock.get(() -> {
            close(call);
            return call.entries.stream().map(entry -> entry.input).toList();
        });
        if (inputs.isEmpty()) {
            throw new CancellationException("every caller has left");
        }
        return function.apply(inputs);
    }

    private void close(Call call) {
        open = open == call ? null : open;
    }

    private void answer(Call call, @Nullable Map<I, R> results, @Nullable Throwable failure) {
        Map<Entry, List<CompletableFuture<R>>> waiting = new LinkedHashMap<>();
        lock.run(() -> {
            close(call);
            for (Entry entry : call.entries) {
                waiting.put(entry, List.copyOf(entry.callers));
                entry.callers.clear();
            }
        });
        waiting.forEach((entry, callers) -> {
            byInput.remove(entry.input, entry);
            callers.forEach(caller -> answer(caller, entry.input, results, failure));
        });
    }

    @SuppressWarnings("NullAway") // The map has the input, so only a result that is null gives null.
    private void answer(
            CompletableFuture<R> caller, I input, @Nullable Map<I, R> results, @Nullable Throwable failure) {
        try {
            if (failure != null) {
                caller.completeExceptionally(failure);
            } else if (requireNonNull(results, "the loader's task gave null instead of a map")
                    .containsKey(input)) {
                caller.complete(results.get(input));
            } else {
                caller.completeExceptionally(
                        new NoSuchElementException("the loader's task gave no result for this input"));
            }
        } catch (RuntimeException fromTheMap) {
            caller.completeExceptionally(fromTheMap);
        }
    }

    private CompletableFuture<R> leavingOnCompletion(CompletableFuture<R> caller, Entry entry) {
        caller.whenComplete((result, failure) -> {
            if (lock.get(() -> leave(entry, caller))) {
                byInput.remove(entry.input, entry);
                lock.get(() -> unwantedTask(requireNonNull(entry.call))).ifPresent(task -> task.cancel(true));
            }
        });
        return caller;
    }

    /**
     * Returns whether this was the last caller. The entry then leaves its call in the same step, since an equal input may join that
     * call at once.
     */
    @SuppressWarnings("CollectionUndefinedEquality") // Callers are told apart by identity.
    private boolean leave(Entry entry, CompletableFuture<R> caller) {
        if (!entry.callers.remove(caller) || !entry.callers.isEmpty()) {
            return false;
        }
        Call call = requireNonNull(entry.call);
        call.entries.remove(entry);
        if (call.entries.isEmpty()) {
            close(call);
        }
        return true;
    }

    private Optional<Task<?>> unwantedTask(Call call) {
        return call.entries.isEmpty() ? Optional.ofNullable(call.task) : Optional.empty();
    }
}
