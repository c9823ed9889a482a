package dev.headway.benchmarks.adaptive;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** One run of each simulated server. The bounds are the ones that a change to the controller has to keep. */
class TargetsTest {
    private static final long SEED = 1;
    private static final List<Scenario> USUAL = Scenarios.usual();
    private static final List<Scenario> HARD = Scenarios.hard();
    private static final Map<Scenario, Score> SCORES = new HashMap<>();

    @Test
    void usualServersAreKeptBusyAndHardlyRefuse() {
        assertLoad(mean(USUAL), 93, 0.5);
        USUAL.forEach(server -> assertLoad(server.name, score(server), 85, 1.5));
    }

    /** Every seventh combination, which takes in each limiter, kind of reply and trouble. */
    @Test
    void noTroubleGetsTheLimitStuck() {
        List<Combination> all = Combination.all();
        List<Score> scores = IntStream.range(0, all.size())
                .filter(i -> i % 7 == 0)
                .mapToObj(i -> all.get(i).run(SEED, Contestant.HEADWAY))
                .toList();

        assertLoad(Score.mean(scores), 88, 2.5);
        assertThat(Score.percentile(scores, Score::goodput, 5)).isGreaterThanOrEqualTo(60);
        assertThat(Score.mean(scores).lost()).isZero();
    }

    @Test
    void hardServersAreKeptBusyOnAverage() {
        assertLoad(mean(HARD), 88, 1.5);
    }

    @Test
    void drawnServersAreKeptBusyAndHardlyRefuse() {
        List<Scenario> drawn = Scenarios.drawn(SEED);
        assertLoad(mean(drawn), 93, 0.75);
        drawn.forEach(
                server -> assertThat(score(server).goodput()).as(server.name).isGreaterThanOrEqualTo(75));
    }

    @Test
    void aStatedQuotaIsUsedUpWithoutRefusals() {
        assertLoad(mean(having(server -> server.statesQuota && server.clients == 1)), 97, 0.1);
    }

    @Test
    void aServerThatQueuesStaysQuick() {
        assertThat(having(server -> server.queues))
                .isNotEmpty()
                .allSatisfy(server ->
                        assertThat(score(server).latency()).as(server.name).isLessThanOrEqualTo(1.5));
    }

    @Test
    void capacityThatComesBackIsSoonUsed() {
        assertThat(score(named("cap that dips")).recovery()).isLessThanOrEqualTo(10);
        assertThat(score(named("bucket that dips")).recovery()).isLessThanOrEqualTo(45);
    }

    @Test
    void fourClientsShareAServerFairly() {
        assertThat(mean(having(server -> server.clients > 1)).fairness()).isGreaterThanOrEqualTo(0.85);
    }

    @Test
    void fixedGuessesMissWhatLearningReaches() {
        Scenario server = named("30 s, cap");
        assertThat(Simulation.run(server, SEED, Contestant.LOW_GUESS).goodput()).isBetween(20.0, 26.0);
        assertThat(Simulation.run(server, SEED, Contestant.HIGH_GUESS).refused())
                .isGreaterThan(50);
        assertLoad(score(server), 85, 0.5);
    }

    private static void assertLoad(Score score, double leastGoodput, double mostRefused) {
        assertLoad("all", score, leastGoodput, mostRefused);
    }

    private static void assertLoad(String name, Score score, double leastGoodput, double mostRefused) {
        assertThat(score.goodput()).as("goodput of %s", name).isBetween(leastGoodput, 101.0);
        assertThat(score.refused()).as("refused by %s", name).isLessThanOrEqualTo(mostRefused);
    }

    private static Scenario named(String name) {
        return Stream.concat(USUAL.stream(), Scenarios.mixed().stream())
                .filter(server -> server.name.equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static List<Scenario> having(Predicate<Scenario> trait) {
        return Stream.concat(USUAL.stream(), HARD.stream()).filter(trait).toList();
    }

    private static Score mean(List<Scenario> servers) {
        return Score.mean(servers.stream().map(TargetsTest::score).toList());
    }

    private static Score score(Scenario server) {
        return SCORES.computeIfAbsent(server, key -> Simulation.run(key, SEED, Contestant.HEADWAY));
    }
}
