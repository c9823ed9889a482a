package dev.headway.engine;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one hold of the lock has decided. The thread that held it carries that out after unlocking, in this order. */
final class Effects {
    /** Tasks whose listeners are to be told, and whose futures are to be completed. They are in no queue, so their links are free. */
    private @Nullable ScheduledTask<?> firstEnded;

    private @Nullable ScheduledTask<?> lastEnded;

    private List<Runnable> announcements = List.of();
    private EventDispatcher.@Nullable Mailbox lastMailbox;

    /** One at a time, so that a thread which is stuck in user code sits on no start that another could make. */
    @Nullable
    Attempt toStart;

    /** Stopping attempts, waking waiters, calling the shared limit, logging. */
    private List<Runnable> actions = List.of();

    private final EventDispatcher events;

    Effects(EventDispatcher events) {
        this.events = events;
    }

    void publish(ScheduledTask<?> task) {
        if (lastEnded == null) {
            firstEnded = task;
        } else {
            lastEnded.next = task;
        }
        lastEnded = task;
        lastMailbox = lastMailbox == task.mailbox ? null : lastMailbox;
    }

    void deliver(EventDispatcher.Mailbox mailbox) {
        EventDispatcher.Mailbox earlier = lastMailbox;
        lastMailbox = mailbox;
        if (earlier != null && earlier != mailbox) {
            announce(() -> events.deliver(earlier));
        }
    }

    void announce(Runnable announcement) {
        announcements = with(announcements, announcement);
    }

    void add(Runnable action) {
        actions = with(actions, action);
    }

    /** For a list that is mostly empty, and is made only when it is needed. */
    static List<Runnable> with(List<Runnable> list, Runnable element) {
        List<Runnable> longer = list.isEmpty() ? new ArrayList<>(2) : list;
        longer.add(element);
        return longer;
    }

    /** Takes the next of the ended tasks, once they have been published. */
    @Nullable
    ScheduledTask<?> pollEnded() {
        ScheduledTask<?> task = firstEnded;
        if (task != null) {
            firstEnded = task.next;
            task.next = null;
        }
        return task;
    }

    /** Runs listeners, and then callbacks. */
    void runAnnouncements() {
        if (firstEnded != null && !actions.isEmpty()) {
            // A callback may wait for a task that needs the slot of work which is yet to be stopped.
            Trampoline.defer(this::runActions);
        }
        for (ScheduledTask<?> task = firstEnded; task != null; task = task.next) {
            task.publish();
        }
        run(announcements);
        if (lastMailbox != null) {
            events.deliver(lastMailbox);
        }
    }

    void runActions() {
        List<Runnable> due = actions;
        actions = List.of();
        run(due);
    }

    private static void run(List<Runnable> all) {
        for (int i = 0; i < all.size(); i++) {
            all.get(i).run();
        }
    }
}
