package dev.headway.micrometer;

import static java.util.Objects.requireNonNull;

import dev.headway.Scheduler;
import dev.headway.task.Task;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Publishes a scheduler's gauges, counters and timers, under names that begin with {@code headway}.
 *
 * <pre>{@code
 * new SchedulerMetrics(scheduler).bindTo(registry);
 * }</pre>
 *
 * <p>Each meter is tagged {@code scheduler} with the scheduler's name. Nothing of a task becomes a tag, except through
 * {@link #withTaskTag}. Schedulers that share a registry need different names or tags. The registry does not keep the
 * scheduler alive.
 *
 * <p>Retries, full queues, timers and whatever has task tags count from {@link #bindTo}; the other totals count from the scheduler's
 * creation. A scrape visits the remembered keys and never the tasks. While 10,000 or more tasks wait, the counts by
 * reason may be a second old.
 *
 * <p>Schedulers need not have the same tag keys. Where a registry demands that, as Prometheus's does in Micrometer 1.13,
 * every meter gets the missing keys with empty values. A new key then restarts what counts from {@code bindTo}.
 */
public final class SchedulerMetrics implements MeterBinder, AutoCloseable {
    private static final int USUAL_MAX_TASK_TAG_SETS = 100;

    /** The keys that some of the meters have by themselves. */
    private static final Set<String> OWN_KEYS = Set.of("outcome", "reason");

    private final Scheduler scheduler;
    private final Tags tags;
    private final List<TaskTags.Rule> taskTagRules;
    private final int maxTaskTagSets;

    // Guarded by this.
    private final Map<MeterRegistry, Binding> bindings = new HashMap<>();

    /**
     * Makes a binder.
     *
     * @param scheduler what to measure
     */
    public SchedulerMetrics(Scheduler scheduler) {
        this(scheduler, Tags.empty());
    }

    /**
     * Makes a binder that adds tags of your own.
     *
     * @param scheduler what to measure
     * @param tags for every meter
     */
    public SchedulerMetrics(Scheduler scheduler, Iterable<Tag> tags) {
        this(
                requireNonNull(scheduler, "scheduler"),
                Tags.of(requireNonNull(tags, "tags")).and("scheduler", scheduler.name()),
                List.of(),
                USUAL_MAX_TASK_TAG_SETS);
    }

    private SchedulerMetrics(Scheduler scheduler, Tags tags, List<TaskTags.Rule> taskTagRules, int maxTaskTagSets) {
        this.scheduler = scheduler;
        this.tags = tags;
        this.taskTagRules = taskTagRules;
        this.maxTaskTagSets = maxTaskTagSets;
    }

    /**
     * Splits the outcomes, refusals, retries and timers by something about the task, such as its tenant's plan. Call it
     * again for a further tag. The function is asked once for each task, as a listener is, and must not block. If it
     * throws, the value is {@code other}. For a task with a pool it is asked again at each start, so that it can name
     * {@linkplain Task#chosenKey the member}.
     *
     * @param key the tag's key
     * @param value returns the tag's value, or null for {@code none}
     * @return a new binder
     * @throws IllegalArgumentException if the meters have a tag with that key already
     * @throws IllegalStateException if this binder is bound
     */
    public SchedulerMetrics withTaskTag(String key, Function<? super Task<?>, @Nullable String> value) {
        if (requireNonNull(key, "key").isBlank()) {
            throw new IllegalArgumentException("the key of a task tag is blank");
        }
        if (OWN_KEYS.contains(key)
                || tags.stream().anyMatch(tag -> tag.getKey().equals(key))
                || taskTagRules.stream().anyMatch(rule -> rule.key().equals(key))) {
            throw new IllegalArgumentException("the meters already have a tag \"" + key + "\"");
        }
        List<TaskTags.Rule> rules = new ArrayList<>(taskTagRules);
        rules.add(new TaskTags.Rule(key, requireNonNull(value, "value")));
        return with(rules, maxTaskTagSets);
    }

    /**
     * Caps the different sets of {@linkplain #withTaskTag task tags}, at 100 by default. The first so many get series of
     * their own. A task with any further set is tagged {@code other} throughout, and one warning is logged.
     *
     * @param sets at least 1
     * @return a new binder
     * @throws IllegalStateException if this binder is bound
     */
    public SchedulerMetrics withMaxTaskTagSets(int sets) {
        if (sets < 1) {
            throw new IllegalArgumentException("maxTaskTagSets must be at least 1, but is " + sets);
        }
        return with(taskTagRules, sets);
    }

    private synchronized SchedulerMetrics with(List<TaskTags.Rule> rules, int sets) {
        if (!bindings.isEmpty()) {
            throw new IllegalStateException("task tags must be set before bindTo");
        }
        return new SchedulerMetrics(scheduler, tags, rules, sets);
    }

    /**
     * Registers the meters. A second call with the same registry does nothing.
     *
     * @throws IllegalArgumentException if another binder has registered the same name and tags, and is not closed
     */
    @Override
    public synchronized void bindTo(MeterRegistry registry) {
        if (bindings.containsKey(requireNonNull(registry, "registry"))) {
            return;
        }
        TaskTags taskTags = new TaskTags(scheduler.name(), taskTagRules, maxTaskTagSets);
        Meters meters = new Meters(scheduler, registry, tags, taskTags.other());
        if (!RegisteredSchedulers.of(registry).add(meters)) {
            throw new IllegalArgumentException("the registry already has the meters of a scheduler \""
                    + scheduler.name() + "\": close their SchedulerMetrics, or use another name or other tags");
        }
        Binding binding = new Binding(meters, taskTags, scheduler.timeSource());
        bindings.put(registry, binding);
        scheduler.addListener(binding);
    }

    /** Removes the meters from their registries, so that another scheduler can take the name. The scheduler goes on. */
    @Override
    public synchronized void close() {
        bindings.forEach((registry, binding) -> {
            scheduler.removeListener(binding);
            RegisteredSchedulers.of(registry).remove(binding.meters());
        });
        bindings.clear();
    }
}
