package dev.headway.model;

import dev.headway.model.ModelTask.Run;
import dev.headway.model.Subject.Plan;
import dev.headway.model.Subject.Rate;
import java.util.ArrayList;
import java.util.List;

/** The limits of the scheduler or of one key. It keeps no totals: every answer is counted afresh from the attempts. */
final class ModelLimits {
    int slots;
    long heldUntil;
    boolean paused;
    boolean wereSet;
    boolean hasQueue;

    /** The share of its total timeout that an attempt is thought to need. NaN for a key that goes by the scheduler's. */
    double timeNeeded = Double.NaN;

    final List<Run> unfinished = new ArrayList<>();

    private final List<Run> startsOnRecord = new ArrayList<>();
    private final List<Run> endsOnRecord = new ArrayList<>();
    private List<Rate> rates = List.of();
    private int memory;

    ModelLimits(int slots, List<Rate> rates) {
        this.slots = slots;
        setRates(rates, 0);
    }

    /** What is on record reaches back as far as the longest window of the last limits. */
    void setRates(List<Rate> newRates, long now) {
        startsOnRecord.removeIf(run -> run.startedAt + memory <= now);
        endsOnRecord.removeIf(run -> run.ended && run.endedAt + memory <= now);
        rates = newRates;
        memory = rates.stream().mapToInt(Rate::window).max().orElse(memory);
    }

    void charge(Run run) {
        unfinished.add(run);
        if (!rates.isEmpty()) {
            startsOnRecord.add(run);
            endsOnRecord.add(run);
        }
    }

    boolean couldEverAllow(Plan plan) {
        return plan.weight() <= slots && fitsCost(plan, rates);
    }

    boolean fitsCost(Plan plan) {
        return fitsCost(plan, rates);
    }

    static boolean fitsCost(Plan plan, List<Rate> rates) {
        return rates.stream().noneMatch(rate -> rate.countsCost() && plan.cost() > rate.limit());
    }

    boolean allows(Plan plan, long time) {
        int taken = 0;
        for (Run run : unfinished) {
            taken += run.holdsSlot ? run.task.plan.weight() : 0;
        }
        boolean runsAlone = taken == 0;
        return !paused
                && time >= heldUntil
                && (runsAlone || taken + plan.weight() <= slots)
                && rates.stream().allMatch(rate -> used(rate, time) + share(plan.cost(), rate) <= rate.limit());
    }

    boolean remembersNothing(long time) {
        return !paused
                && !wereSet
                && unfinished.isEmpty()
                && time >= heldUntil
                && rates.stream().allMatch(rate -> used(rate, time) == 0);
    }

    /** After this, time alone changes nothing. */
    long horizon(long now) {
        return Math.max(heldUntil, now + memory);
    }

    private int used(Rate rate, long time) {
        int used = 0;
        for (Run run : rate.untilFinish() ? endsOnRecord : startsOnRecord) {
            boolean counts = rate.untilFinish()
                    ? !run.ended || time < run.endedAt + rate.window()
                    : time < run.startedAt + rate.window();
            used += counts ? share(run.cost, rate) : 0;
        }
        return used;
    }

    private static int share(int cost, Rate rate) {
        return rate.countsCost() ? cost : 1;
    }
}
