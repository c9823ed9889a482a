package dev.headway.micrometer;

import static dev.headway.task.TaskOptions.options;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.headway.Scheduler;
import dev.headway.limit.Breaker;
import dev.headway.task.Retry;
import dev.headway.task.ThrottledException;
import dev.headway.time.VirtualTime;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.simple.SimpleConfig;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MetricsTest {
    private final VirtualTime time = new VirtualTime();
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final Scheduler scheduler = scheduler("api");
    private final SchedulerMetrics metrics = new SchedulerMetrics(scheduler);

    @BeforeEach
    void bind() {
        metrics.bindTo(registry);
    }

    @Test
    void gaugesFollowTheScheduler() {
        for (int i = 0; i < 3; i++) {
            scheduler.add(taking(1));
        }
        assertThat(scrape())
                .contains(
                        "headway_running{scheduler=\"api\"} 1.0",
                        "headway_waiting{scheduler=\"api\"} 2.0",
                        "headway_limit{scheduler=\"api\"} 1.0");

        scheduler.setMaxConcurrency(5);
        assertThat(scrape())
                .contains(
                        "headway_running{scheduler=\"api\"} 3.0",
                        "headway_waiting{scheduler=\"api\"} 0.0",
                        "headway_limit{scheduler=\"api\"} 5.0");
    }

    @Test
    void aSecondThreadThatBindsTheSameRegistryDoesNothing() throws Exception {
        var other = new SimpleMeterRegistry();
        var binding = new FutureTask<>(() -> metrics.bindTo(other), true);
        var second = new Thread(binding);
        other.config().onMeterAdded(meter -> {
            if (second.getState() == Thread.State.NEW) {
                second.start();
                while (second.isAlive() && second.getState() != Thread.State.BLOCKED) {
                    Thread.onSpinWait();
                }
            }
        });

        metrics.bindTo(other);

        assertThat(binding.get()).isTrue();
    }

    @Test
    void waitingTasksAreSplitByReason() {
        for (int i = 0; i < 3; i++) {
            scheduler.add(taking(1));
        }
        assertThat(scrape())
                .contains(
                        "headway_waiting_by_reason{reason=\"concurrency\",scheduler=\"api\"} 2.0",
                        "headway_waiting_by_reason{reason=\"learned_limit\",scheduler=\"api\"} 0.0");

        scheduler.pause();
        assertThat(scrape())
                .contains(
                        "headway_waiting_by_reason{reason=\"concurrency\",scheduler=\"api\"} 0.0",
                        "headway_waiting_by_reason{reason=\"paused\",scheduler=\"api\"} 2.0");
    }

    @Test
    void aLongQueueIsCountedAtMostOnceASecond() {
        MockClock clock = new MockClock();
        MeterRegistry timed = new SimpleMeterRegistry(SimpleConfig.DEFAULT, clock);
        metrics.bindTo(timed);
        Gauge paused =
                timed.get("headway.waiting.by.reason").tag("reason", "paused").gauge();
        for (int i = 0; i <= 10_000; i++) {
            scheduler.add(taking(1));
        }
        assertThat(paused.value()).isZero();

        scheduler.pause();
        assertThat(paused.value()).isZero();
        clock.add(ofSeconds(1));
        assertThat(paused.value()).isEqualTo(10_000);
        scheduler.cancelWaiting();
        assertThat(paused.value()).isZero();
    }

    @Test
    void throttledAttemptsAndOpenBreakersShowEvenIfTheyCameBeforeBinding() {
        Scheduler troubled = Scheduler.builder()
                .name("troubled")
                .timeSource(time)
                .breakerPerKey(Breaker.afterFailures(1, ofSeconds(5)))
                .build();
        troubled.add(() -> CompletableFuture.failedFuture(new ThrottledException()));
        troubled.add(
                () -> CompletableFuture.failedFuture(new IOException()),
                options().withKey("down"));
        new SchedulerMetrics(troubled).bindTo(registry);
        troubled.add(taking(1), options().withKey("down"));
        assertThat(scrape())
                .contains(
                        "headway_throttled_total{scheduler=\"troubled\"} 1.0",
                        "headway_breakers_open{scheduler=\"troubled\"} 1.0");

        time.advance(ofSeconds(6));
        assertThat(scrape()).contains("headway_breakers_open{scheduler=\"troubled\"} 0.0");
        troubled.close();
    }

    @Test
    void gaugesFollowALearnedLimit() {
        Scheduler adaptive = measured(Scheduler.builder().adaptive());
        assertThat(gauge("headway.learned.rate")).isNaN();

        addCallsToAServerOfTenASecond(adaptive, "any");
        time.advance(ofSeconds(60));

        assertThat(gauge("headway.learned.concurrency"))
                .isEqualTo(adaptive.learnedLimit().orElseThrow().concurrency());
        assertThat(gauge("headway.learned.rate")).isBetween(8.0, 12.0);
    }

    @Test
    void theLearnedLimitsOfKeysAreAddedUpUntilTheyAreForgotten() {
        Scheduler adaptive = measured(Scheduler.builder().adaptivePerKey().maxConcurrencyPerKey(3));
        addCallsToAServerOfTenASecond(adaptive, "tenant-1");
        addCallsToAServerOfTenASecond(adaptive, "tenant-2");
        adaptive.add(taking(1), options().withKey("tenant-3"));
        time.advance(ofSeconds(60));

        assertThat(gauge("headway.learned.concurrency")).isEqualTo(9);
        assertThat(gauge("headway.learned.rate")).isBetween(16.0, 24.0);
        assertThat(scrape()).noneMatch(line -> line.contains("tenant"));

        time.advance(Duration.ofHours(1));
        assertThat(gauge("headway.learned.concurrency")).isZero();
        assertThat(adaptive.keys()).isEmpty();
    }

    @Test
    void aSchedulerThatDoesNotLearnHasNoLearnedGauges() {
        assertThat(scrape()).noneMatch(line -> line.startsWith("headway_learned"));
    }

    private Scheduler measured(Scheduler.Builder builder) {
        Scheduler built = builder.timeSource(time).build();
        new SchedulerMetrics(built).bindTo(registry);
        return built;
    }

    private double gauge(String name) {
        return registry.get(name).gauge().value();
    }

    private void addCallsToAServerOfTenASecond(Scheduler to, String key) {
        Map<Long, Integer> callsBySecond = new HashMap<>();
        for (int i = 0; i < 1000; i++) {
            to.add(
                    () -> callsBySecond.merge(time.elapsed().toSeconds(), 1, Integer::sum) > 10
                            ? CompletableFuture.failedFuture(new ThrottledException())
                            : time.sleep(Duration.ofMillis(50)),
                    options().withKey(key));
        }
    }

    @Test
    void countsOutcomesRetriesAndRefusals() {
        scheduler.add(taking(9), options().withTimeout(ofSeconds(1)).withRetry(Retry.fixed(4, ofSeconds(1))));
        for (int i = 0; i < 3; i++) {
            scheduler.add(taking(1)).cancel(true);
        }
        scheduler.add(taking(1));
        scheduler.add(taking(1));
        scheduler.shutdown();
        scheduler.add(taking(1));
        time.advance(ofSeconds(60));

        assertThat(scrape())
                .contains(
                        "headway_completed_total{outcome=\"succeeded\",scheduler=\"api\"} 2.0",
                        "headway_completed_total{outcome=\"failed\",scheduler=\"api\"} 1.0",
                        "headway_completed_total{outcome=\"cancelled\",scheduler=\"api\"} 3.0",
                        "headway_retries_total{scheduler=\"api\"} 4.0",
                        "headway_rejected_total{scheduler=\"api\"} 1.0");
    }

    @Test
    void timesTheFirstWaitAndEveryAttemptButNoBackOff() {
        scheduler.add(taking(3));
        scheduler.add(taking(9), options().withTimeout(ofSeconds(2)).withRetry(Retry.fixed(1, ofSeconds(10))));
        scheduler.add(taking(1)).cancel(true);
        time.advance(ofSeconds(60));

        assertThat(scrape())
                .contains(
                        "headway_queue_wait_seconds_count{scheduler=\"api\"} 2",
                        "headway_queue_wait_seconds_sum{scheduler=\"api\"} 3.0",
                        "headway_attempt_duration_seconds_count{scheduler=\"api\"} 3",
                        "headway_attempt_duration_seconds_sum{scheduler=\"api\"} 7.0");
    }

    @Test
    void keysAndTaskNamesMakeNoSeries() {
        int series = scrape().size();
        scheduler.add(taking(1), options().withKey("tenant-7").withName("order-9"));
        time.advance(ofSeconds(1));

        assertThat(scrape()).hasSize(series).noneMatch(line -> line.contains("tenant-7") || line.contains("order-9"));
    }

    @Test
    void schedulersAreToldApartByNameAndOwnTags() {
        Scheduler other = scheduler("say \"hi\"\n");
        new SchedulerMetrics(other, Tags.of("team", "red")).bindTo(registry);
        other.add(taking(1));

        assertThat(scrape())
                .contains(
                        "headway_running{scheduler=\"api\"} 0.0",
                        "headway_running{scheduler=\"say \\\"hi\\\"\\n\",team=\"red\"} 1.0");
        other.shutdownNow();
    }

    @Test
    void bindingLateCountsEveryOutcomeAndTimesOnlyWhatItSawBegin() {
        Scheduler busy = scheduler("busy");
        busy.add(taking(1));
        busy.add(taking(2));
        new SchedulerMetrics(busy).bindTo(registry);
        time.advance(ofSeconds(3));

        assertThat(scrape())
                .contains(
                        "headway_completed_total{outcome=\"succeeded\",scheduler=\"busy\"} 2.0",
                        "headway_queue_wait_seconds_count{scheduler=\"busy\"} 0",
                        "headway_attempt_duration_seconds_sum{scheduler=\"busy\"} 2.0");
        busy.close();
    }

    @Test
    void bindingTwiceCountsOnce() {
        metrics.bindTo(registry);
        scheduler.addValue("done");

        assertThat(scrape()).contains("headway_attempt_duration_seconds_count{scheduler=\"api\"} 1");
    }

    @Test
    void aNameThatIsTakenIsRefusedAndItsMetersAreLeftAlone() {
        List<String> before = scrape();
        Scheduler namesake = scheduler("api");
        try (SchedulerMetrics second = new SchedulerMetrics(namesake)) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> second.bindTo(registry))
                    .withMessageContaining("already has the meters of a scheduler \"api\"");
            namesake.addValue("not counted");
        }

        assertThat(scrape()).isEqualTo(before);
    }

    @Test
    void namesakesCanBeToldApartByTagsAlone() {
        metrics.close();
        Scheduler namesake = scheduler("api");
        new SchedulerMetrics(namesake, Tags.of("team", "red")).bindTo(registry);
        metrics.bindTo(registry);
        namesake.setMaxConcurrency(7);

        assertThat(scrape())
                .contains("headway_limit{scheduler=\"api\"} 1.0", "headway_limit{scheduler=\"api\",team=\"red\"} 7.0");
        namesake.close();
    }

    @Test
    void closingRemovesTheMetersAndFreesTheName() {
        metrics.close();
        assertThat(scrape()).isEmpty();

        Scheduler successor = scheduler("api");
        new SchedulerMetrics(successor).bindTo(registry);
        successor.setMaxConcurrency(7);
        assertThat(scrape()).contains("headway_limit{scheduler=\"api\"} 7.0");
        successor.close();
    }

    @Test
    void clearingTheRegistryFreesTheName() {
        registry.clear();
        Scheduler successor = scheduler("api");
        new SchedulerMetrics(successor).bindTo(registry);
        successor.setMaxConcurrency(7);

        assertThat(scrape()).contains("headway_limit{scheduler=\"api\"} 7.0");
        successor.close();
    }

    @Test
    void bindingDoesNotListTheRegistrysMeters() {
        MeterRegistry crowded = new SimpleMeterRegistry() {
            @Override
            public List<Meter> getMeters() {
                throw new AssertionError("this would make binding many schedulers quadratic");
            }
        };
        metrics.bindTo(crowded);

        List<String> names = new ArrayList<>();
        crowded.forEachMeter(meter -> names.add(meter.getId().getName()));
        assertThat(names).contains("headway.running");
    }

    @Test
    void aRegistryThatIsDroppedIsNotKeptAlive() {
        WeakReference<MeterRegistry> dropped = usedAndDropped();
        for (int i = 0; i < 50 && dropped.get() != null; i++) {
            System.gc();
        }

        assertThat(dropped.get()).isNull();
    }

    private WeakReference<MeterRegistry> usedAndDropped() {
        MeterRegistry dropped = new SimpleMeterRegistry();
        new SchedulerMetrics(scheduler("dropped")).bindTo(dropped);
        return new WeakReference<>(dropped);
    }

    @Test
    void theRegistryDoesNotKeepASchedulerAlive() {
        WeakReference<Scheduler> dropped = boundAndDropped();
        for (int i = 0; i < 50 && dropped.get() != null; i++) {
            System.gc();
        }

        assertThat(scrape()).contains("headway_limit{scheduler=\"dropped\"} NaN");
    }

    private WeakReference<Scheduler> boundAndDropped() {
        Scheduler dropped = scheduler("dropped");
        new SchedulerMetrics(dropped).withTaskTag("of", task -> dropped.name()).bindTo(registry);
        return new WeakReference<>(dropped);
    }

    private Scheduler scheduler(String name) {
        return Scheduler.builder().name(name).maxConcurrency(1).timeSource(time).build();
    }

    private Callable<CompletableFuture<Void>> taking(int seconds) {
        return () -> time.sleep(ofSeconds(seconds));
    }

    private List<String> scrape() {
        return registry.scrape().lines().filter(line -> !line.startsWith("#")).toList();
    }
}
