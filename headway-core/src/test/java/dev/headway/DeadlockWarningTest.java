package dev.headway;

import static dev.headway.task.TaskOptions.options;
import static dev.headway.testing.Await.awaitUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headway.task.Task;
import dev.headway.task.TaskContext;
import dev.headway.task.TaskOptions;
import dev.headway.testing.SchedulerFixture;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;

class DeadlockWarningTest extends SchedulerFixture {
    private static TaskOptions named(String name) {
        return options().withName(name);
    }

    private void awaitWarning() {
        awaitUntil("a warning is logged", () -> !log.warnings().isEmpty());
    }

    /** Waits in a way that the scheduler sees, and gives up at once. */
    private static boolean isStillOpen(Task<?> task) throws Exception {
        try {
            task.get(0, TimeUnit.SECONDS);
            return false;
        } catch (TimeoutException expected) {
            return true;
        }
    }

    @Test
    void parentsThatFillAllSlotsAreNamedOnce() throws Exception {
        var scheduler = scheduler(2);
        var bothRun = new CountDownLatch(2);
        for (String name : List.of("one", "two")) {
            scheduler.submit(
                    () -> {
                        bothRun.countDown();
                        bothRun.await();
                        return name.equals("one")
                                ? scheduler.call(() -> 1, named("child of one"))
                                : scheduler
                                        .submit(() -> 1, named("child of two"))
                                        .join();
                    },
                    named(name));
        }

        awaitWarning();
        assertThat(log.warnings())
                .singleElement()
                .asString()
                .contains("\"one\"", "\"two\"", "child of one", "child of two", "releaseSlot()");
    }

    @Test
    void aSecondKeyHasNoLearnedLimitThatCouldBeFull() throws Exception {
        var scheduler = scheduler(9, Scheduler.Builder::adaptivePerKey);
        scheduler.key("child").pause();
        Callable<Boolean> nested =
                () -> isStillOpen(scheduler.submit(() -> 1, options().withKeys("child", "host")));
        for (String tenant : List.of("a", "b", "c", "d")) {
            Callable<Boolean> inner = nested;
            nested = () -> scheduler.call(inner, options().withKeys(tenant, "host"));
        }

        assertThat(nested.call()).isTrue();
        assertThat(log.warnings()).isEmpty();
    }

    @Test
    void aKeysSlotsCountTooAndPollingWarnsOnlyOnce() throws Exception {
        var scheduler = scheduler(9, builder -> builder.maxConcurrencyPerKey(1));
        var key = options().withKey("k");

        scheduler.call(
                () -> {
                    var child = scheduler.submit(() -> 1, key);
                    return List.of(isStillOpen(child), isStillOpen(child));
                },
                key);
        assertThat(log.warnings()).hasSize(1);
    }

    @Test
    void aChainOfCallsIsFollowed() {
        var scheduler = scheduler(2);
        scheduler.submit(() -> scheduler.call(() -> scheduler.call(() -> 1), named("middle")), named("outer"));

        awaitWarning();
        assertThat(log.warnings().get(0)).contains("outer", "middle");
    }

    @Test
    void thereIsNoWarningWhileAnotherAttemptWillFreeASlot() throws Exception {
        var scheduler = scheduler(2);
        scheduler.add(work("busy", 100));

        assertThat(scheduler.call(() -> isStillOpen(scheduler.submit(() -> 1)))).isTrue();
        assertThat(log.warnings()).isEmpty();
    }

    @Test
    void thereIsNoWarningAfterReleasingTheSlotOrForAnotherScheduler() throws Exception {
        var scheduler = scheduler(1);
        var other = scheduler(1);
        other.pause();

        assertThat(scheduler.call(() -> isStillOpen(other.submit(() -> 1)))).isTrue();
        scheduler.call(() -> {
            TaskContext.current().orElseThrow().releaseSlot();
            scheduler.add(endless("busy"));
            return isStillOpen(scheduler.submit(() -> 1));
        });
        assertThat(log.warnings()).isEmpty();
    }
}
