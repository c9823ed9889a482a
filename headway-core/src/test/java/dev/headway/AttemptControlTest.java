package dev.headway;

import static dev.headway.task.TaskOptions.options;
import static org.assertj.core.api.Assertions.assertThat;

import dev.headway.internal.AttemptControl;
import dev.headway.testing.SchedulerFixture;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What Headway's adapters ask of an attempt. */
class AttemptControlTest extends SchedulerFixture {
    private final Scheduler scheduler = scheduler(9, builder -> builder.maxConcurrencyPerKey(1));

    @Test
    void anAttemptCanBeMadeTheLast() {
        var task = scheduler.addWithContext(
                context -> {
                    AttemptControl.of(context).forbidRetry();
                    throw boom;
                },
                retrying(3, 0));

        assertThat(task.attempts()).isOne();
    }

    @Test
    void aBodyHoldsTheSlotAfterItsTaskHasSucceededUntilItEndsOrIsShutDown() {
        var body = new CompletableFuture<Void>();
        var task = scheduler.addWithContext(context -> {
            AttemptControl.of(context).holdSlotsUntil(body);
            context.onCancel(() -> body.complete(null));
            return instant("headers").call();
        });

        assertThat(task).isCompletedWithValue("headers");
        assertLoad(scheduler, 1, 0);
        assertThat(scheduler.shutdownNow()).isDone();
    }

    @Test
    void aTaskThatContinuesUnderAnotherKeyWaitsForThatKeyAndUsesNoRetry() {
        scheduler.add(work("busy", 500), options().withKey("target"));
        var task = scheduler.addWithContext(
                context -> {
                    if (starts.size() == 1) {
                        AttemptControl.of(context).continueUnder("target");
                    }
                    return work("hop", 100).call();
                },
                options().withKey("origin"));

        advanceTo(100);
        assertThat(scheduler.keys()).extracting(Key::name).containsExactly("target");
        assertEndsAt(600, task);
        assertThat(starts).containsExactly("busy@0", "hop@0", "hop@500");
        assertThat(task.attempts()).isOne();
    }

    @Test
    void aContinuedTaskKeepsItsAttemptNumberWhenItsPriorityChanges() {
        var scheduler = scheduler(10);
        scheduler.key("second").pause();
        List<Integer> numbers = new ArrayList<>();
        var task = scheduler.addWithContext(
                context -> {
                    numbers.add(context.attempt());
                    if (numbers.size() == 1) {
                        AttemptControl.of(context).continueUnder("second");
                    }
                    return CompletableFuture.completedFuture(1);
                },
                options().withKey("first"));

        task.setPriority(5);
        scheduler.key("second").resume();

        assertThat(numbers).containsExactly(1, 1);
    }
}
