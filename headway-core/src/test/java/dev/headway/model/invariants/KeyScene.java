package dev.headway.model.invariants;

import static dev.headway.task.TaskStatus.WAITING;

import dev.headway.Key;
import dev.headway.Scheduler;
import dev.headway.observe.SchedulerListener;
import dev.headway.task.WaitReason;
import dev.headway.time.VirtualTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** What a {@link KeyWalk} has done so far, and the invariants that must hold between its steps. */
final class KeyScene implements SchedulerListener {
    private record Hold(String key, WaitReason reason) {}

    final VirtualTime time = new VirtualTime();
    final Breaches breaches = new Breaches();
    final List<ExpectedKey> keys = new ArrayList<>();
    final List<KeyTask> open = new ArrayList<>();
    final List<CompletableFuture<?>> noneRunningWaits = new ArrayList<>();
    final ExpectedBreaker breaker;
    int slots;
    boolean paused;
    long graceEndsAt = Long.MAX_VALUE;

    private final Set<Hold> holds = new HashSet<>();

    KeyScene(int slots, ExpectedBreaker.Rule rule) {
        this.slots = slots;
        this.breaker = new ExpectedBreaker(rule);
    }

    long now() {
        return time.elapsed().toMillis();
    }

    boolean isShutDown() {
        return graceEndsAt != Long.MAX_VALUE;
    }

    List<KeyTask.Attempt> working() {
        return keys.stream().flatMap(key -> key.working.stream()).toList();
    }

    List<ExpectedBreaker> breakersOf(ExpectedKey key) {
        return List.of(breaker, key.breaker);
    }

    boolean allowsStart(ExpectedKey key) {
        return !paused && working().size() < slots && breaker.allows(now()) && key.allowsStart(now());
    }

    private boolean failsFast(ExpectedKey key) {
        return breaker.failsFast(now()) || key.breaker.failsFast(now());
    }

    void require(boolean holds, String invariant, Object subject) {
        breaches.require(holds, invariant, subject);
    }

    @Override
    public void onHeldBack(String key, WaitReason reason) {
        require(holds.add(new Hold(key, reason)), "what is held back is let go before it is held again", key);
    }

    @Override
    public void onLetGo(String key, WaitReason reason) {
        require(holds.remove(new Hold(key, reason)), "only what is held back is let go", key);
    }

    void check(Scheduler scheduler) {
        for (KeyTask task : open) {
            require(!task.failedFast() || failsFast(task.key), "only an open breaker fails a task", task);
        }
        open.removeIf(task -> !task.isOpen());
        var futures = open.stream().map(task -> task.future).toList();
        require(scheduler.tasks().equals(futures), "tasks() has the open tasks in order", open);
        require(now() < graceEndsAt || open.isEmpty(), "no task outlasts the grace", open);
        require(!working().isEmpty() || areDone(noneRunningWaits), "whenNoneRunning completes", "scheduler");
        if (!isShutDown()) {
            require(isHeld(null, WaitReason.BREAKER) == breaker.isOpen, "listeners know the breaker", "scheduler");
        }
        List<Key> remembered = scheduler.keys();
        for (ExpectedKey key : keys) {
            Key view = scheduler.key(key.name);
            if (!remembered.contains(view) && key.limits().rateLimits().isEmpty()) {
                key.onRecord.clear(); // With no rate, nothing keeps an idle key's starts on record.
            }
            checkWaiting(key);
            checkView(key, view);
            boolean mayBeForgotten = key.isIdle() && !key.paused && key.set == null;
            require(mayBeForgotten || remembered.contains(view), "keys() has the keys in use", key);
            if (!isShutDown()) {
                checkHolds(key);
            }
        }
    }

    private void checkWaiting(ExpectedKey key) {
        require(key.count(WAITING) == 0 || !allowsStart(key), "no slot is unused while a task could start", key);
        require(key.waiting() == 0 || !failsFast(key), "no task waits for a breaker that fails fast", key);
        require(key.waiting() == 0 || !isShutDown() || !(paused || key.paused), "shutdown cancels what is paused", key);
    }

    private void checkView(ExpectedKey key, Key view) {
        require(view.limits().equals(key.limits()), "set limits come before those of the function", key);
        require(view.isPaused() == key.paused, "a pause lasts until it is ended", key);
        require(view.running() == key.working.size(), "running() counts the work", key);
        require(view.waiting() == key.waiting(), "waiting() counts the queue and back-off", key);
        require(!key.isIdle() || areDone(key.idleWaits), "whenIdle completes", key);
    }

    private void checkHolds(ExpectedKey key) {
        boolean waitsForRate = key.count(WAITING) > 0 && !key.ratesAllow(now());
        require(isHeld(key.name, WaitReason.KEY_RATE) == waitsForRate, "listeners know the rate", key);
        require(isHeld(key.name, WaitReason.BREAKER) == key.breaker.isOpen, "listeners know the breaker", key);
        require(isHeld(key.name, WaitReason.RETRY_AFTER) == (now() < key.heldUntil), "listeners know the pause", key);
    }

    boolean holdsAnyKey() {
        return holds.stream().anyMatch(hold -> hold.key() != null);
    }

    private boolean isHeld(String key, WaitReason reason) {
        return holds.contains(new Hold(key, reason));
    }

    private static boolean areDone(List<CompletableFuture<?>> futures) {
        return futures.stream().allMatch(CompletableFuture::isDone);
    }
}
