package dev.headway.engine;

import static dev.headway.engine.Timers.NEVER;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Those who wait for the scheduler or a key to be idle, for a failure, or for room. Used under the lock. Completing a future
 * runs its callbacks, so that is done after it.
 */
final class Waiters {
    /** One who waits outside a full queue. */
    private record Producer(BooleanSupplier mayEnter, CompletableFuture<@Nullable Void> turn) {}

    private final Engine engine;
    private final FutureList<@Nullable Void> forIdle = new FutureList<>();
    private final FutureList<@Nullable Void> forAll = new FutureList<>();
    private final FutureList<@Nullable Void> forNoneRunning = new FutureList<>();
    private final FutureList<@Nullable Void> forShutDown = new FutureList<>();
    private final FutureList<@Nullable Void> forVacancy = new FutureList<>();
    private final Map<KeyState, FutureList<@Nullable Void>> forKey = new LinkedHashMap<>();
    private final TreeMap<Integer, FutureList<@Nullable Void>> forFewerWaiting = new TreeMap<>();
    private final List<Producer> producers = new ArrayList<>();
    private final Timers.Timer vacancyBegins = new Timers.Timer(() -> {});
    private @Nullable Throwable unreportedFailure;

    /** Whether those who wait for a vacancy have yet to hear of the next. One that merely lasts wakes nobody again. */
    private boolean vacancyIsNews;

    Waiters(Engine engine) {
        this.engine = engine;
    }

    // Waiting

    CompletableFuture<@Nullable Void> whenIdle() {
        return unless(engine.idle, forIdle);
    }

    /** The first failure that came while nobody waited is reported once. */
    CompletableFuture<@Nullable Void> whenIdleOrFailed() {
        Throwable failure = unreportedFailure;
        unreportedFailure = null;
        return failure != null ? CompletableFuture.failedFuture(failure) : unless(engine.idle, forAll);
    }

    CompletableFuture<@Nullable Void> whenNoneRunning() {
        return unless(engine.admission.overall.running() == 0, forNoneRunning);
    }

    CompletableFuture<@Nullable Void> whenShutDown() {
        return unless(engine.isShutDown, forShutDown);
    }

    CompletableFuture<@Nullable Void> whenKeyIsIdle(KeyState key) {
        return key.isIdle()
                ? done()
                : forKey.computeIfAbsent(key, unused -> new FutureList<>()).add();
    }

    CompletableFuture<@Nullable Void> whenWaitingBelow(int threshold) {
        return engine.tasks.waiting < threshold
                ? done()
                : forFewerWaiting
                        .computeIfAbsent(threshold, unused -> new FutureList<>())
                        .add();
    }

    /** Producers are woken one at a time, in the order that they came. */
    CompletableFuture<@Nullable Void> whenMayEnter(BooleanSupplier mayEnter) {
        Producer producer = new Producer(mayEnter, new CompletableFuture<>());
        producers.add(producer);
        return producer.turn();
    }

    CompletableFuture<@Nullable Void> whenNextVacant() {
        return forVacancy.add();
    }

    /** Whether slots stand empty because no waiting task's key lets it start. */
    boolean isVacant() {
        long vacantAt = engine.admission.vacantAt();
        boolean isVacant = engine.timers.hasCome(vacantAt);
        vacancyIsNews |= !isVacant;
        engine.timers.set(vacancyBegins, isVacant ? NEVER : vacantAt);
        return isVacant;
    }

    private static CompletableFuture<@Nullable Void> unless(boolean isSo, FutureList<@Nullable Void> waiters) {
        return isSo ? done() : waiters.add();
    }

    private static CompletableFuture<@Nullable Void> done() {
        return CompletableFuture.completedFuture(null);
    }

    // Waking

    void onFailure(Throwable failure) {
        List<CompletableFuture<@Nullable Void>> waiting = forAll.isEmpty() ? List.of() : forAll.takeAll();
        if (!waiting.isEmpty()) {
            engine.effects().announce(() -> waiting.forEach(future -> future.completeExceptionally(failure)));
        } else if (unreportedFailure == null) {
            unreportedFailure = failure;
        }
    }

    void onQueueShrunk() {
        while (!forFewerWaiting.isEmpty() && engine.tasks.waiting < forFewerWaiting.lastKey()) {
            List<CompletableFuture<@Nullable Void>> woken =
                    forFewerWaiting.pollLastEntry().getValue().takeAll();
            // The first to wake takes the room and is the first to wait again, so the order must move on.
            Collections.rotate(woken, -1);
            wake(woken);
        }
    }

    /** A task that is back from its back-off may be the first of its bulk run to wait for a key. */
    void onRequeue() {
        vacancyIsNews = true;
    }

    /** Call once all that can start has started. */
    void wakeProducers() {
        for (int i = 0; i < producers.size(); i++) {
            if (producers.get(i).turn().isDone() || producers.get(i).mayEnter().getAsBoolean()) {
                wake(List.of(producers.remove(i).turn()));
                return;
            }
        }
        if (!forVacancy.isEmpty() && isVacant() && vacancyIsNews) {
            vacancyIsNews = false;
            wake(forVacancy);
        }
    }

    void onNoneRunning() {
        wake(forNoneRunning);
    }

    void onIdle() {
        wake(forAll);
        wake(forIdle);
    }

    void onKeyIdle(KeyState key) {
        FutureList<@Nullable Void> waiters = forKey.isEmpty() ? null : forKey.remove(key);
        if (waiters != null) {
            wake(waiters);
        }
    }

    void onShutDown() {
        wake(forShutDown);
    }

    /** Work that gave up its slot and was cancelled may never end, and its key is about to be forgotten. */
    void onClosed() {
        List.copyOf(forKey.keySet()).forEach(this::onKeyIdle);
    }

    private void wake(FutureList<@Nullable Void> waiters) {
        if (!waiters.isEmpty()) {
            wake(waiters.takeAll());
        }
    }

    private void wake(List<CompletableFuture<@Nullable Void>> futures) {
        engine.afterUnlock(() -> futures.forEach(future -> future.complete(null)));
    }
}
