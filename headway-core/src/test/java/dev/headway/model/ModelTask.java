package dev.headway.model;

import dev.headway.model.Subject.AttemptView;
import dev.headway.model.Subject.CallbackView;
import dev.headway.model.Subject.Kind;
import dev.headway.model.Subject.Plan;
import dev.headway.model.Subject.TaskView;
import dev.headway.task.TaskStatus;
import java.util.ArrayList;
import java.util.List;

/** All that the model knows of one task. */
final class ModelTask {
    final int name;
    final Plan plan;
    final int arrival;
    final List<Run> runs = new ArrayList<>();
    final List<String> events = new ArrayList<>();
    final List<CallbackView> callbacks = new ArrayList<>();
    TaskStatus status = TaskStatus.WAITING;
    Kind outcome;
    int priority;
    int throttledRetries;

    /** The failure that caused its latest retry. */
    Kind lastFailure;

    /** Whether it came back from back-off, and has not been given another priority since. */
    boolean standsInFront;

    /** Whether it was found to have too little time left, since it was last queued. */
    boolean goesLast;

    long addedAt;

    /** Null if it is in none. */
    ModelBatches.Batch batch;

    ModelTask(int name, Plan plan, int arrival) {
        this.name = name;
        this.plan = plan;
        this.arrival = arrival;
        this.priority = plan.priority();
    }

    boolean hasEnded() {
        return outcome != null;
    }

    boolean isWaiting() {
        return status == TaskStatus.WAITING || status == TaskStatus.BACKING_OFF;
    }

    long rank() {
        return goesLast ? priority - (1L << 40) : priority;
    }

    boolean goesBefore(ModelTask other) {
        if (rank() != other.rank()) {
            return rank() > other.rank();
        }
        return standsInFront != other.standsInFront ? standsInFront : arrival < other.arrival;
    }

    TaskView view(boolean listens) {
        List<AttemptView> calls = new ArrayList<>();
        for (Run run : runs) {
            boolean told = run.abandoned && plan.takesContext();
            if (run.called) {
                calls.add(new AttemptView(told, told ? 1 : 0, run.stopped && (run.ended || !plan.blocks())));
            }
        }
        return new TaskView(
                name,
                status,
                outcome,
                outcome == Kind.TOTAL_TIMEOUT ? lastFailure : null,
                runs.size(),
                calls,
                listens ? events : List.of(),
                plan.hasCallback() ? callbacks : List.of());
    }

    /** One attempt. */
    static final class Run {
        final ModelTask task;
        final int number;
        final long startedAt;
        long endedAt;
        int cost;
        boolean called;
        boolean ended;
        boolean holdsSlot = true;
        boolean abandoned;
        boolean timedOut;
        boolean stopped;

        Run(ModelTask task, int number, long startedAt) {
            this.task = task;
            this.number = number;
            this.startedAt = startedAt;
            this.cost = task.plan.cost();
        }
    }
}
