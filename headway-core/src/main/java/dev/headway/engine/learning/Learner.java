package dev.headway.engine.learning;

import java.util.OptionalDouble;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Learns one limit, with a part for each way in which a server can be full: a {@link Window} for one that refuses what is over
 * so many at once, a {@link Pace} for one that refuses what comes too fast, and a {@link QueueLimit} for one that only gets
 * slow. All three hold at once, and each rises while it holds work back.
 */
public final class Learner {
    /**
     * What is known of a refusal.
     *
     * @param pause how long the server asked to be left alone, or 0
     * @param repeats how often the same task was refused before
     * @param losesTask whether the task will not be retried
     */
    public record Refusal(double pause, int repeats, boolean losesTask) {}

    /** Few enough to be polite to any server. So many may also start in one instant, until there is a pace. */
    public static final int INITIAL_WINDOW = 4;

    /** The round trip is an average over about so many answers. A guess stands in until there is one. */
    private static final int ROUND_TRIP_MEMORY = 64;

    private static final double GUESSED_ROUND_TRIP = 0.1;
    private static final double SHORTEST_ROUND_TRIP = 1e-6;

    /** Starts are spaced at first at so many times the rate at which slots turn over. A pace far above that is of no use. */
    private static final double FIRST_GAIN = 2.5;

    private static final double MOST_GAIN = 6;

    /** Without a bound, a few tasks of an hour would hold up the quick ones that follow for as long. */
    private static final double LONGEST_SPACING = 1;

    /** A level that was refused is tried again after this part of the usual gap, so that a refusal cannot be for haste. */
    private static final double GAP_BEFORE_PROBE = 0.75;

    /** An overload is long from so many seconds, and so many gaps between starts. */
    private static final double LONG = 1.3;

    /** After so many seconds and round trips with no start or end, attempts are silent. */
    private static final double SILENCE = 60;

    private static final double SILENT_ROUND_TRIPS = 4;

    private final Window window;
    private final Pace pace;
    private final QueueLimit queue;
    private final QuietPeriod quiet;
    private final Blame blame = new Blame();
    private final Undo undo = new Undo();
    private final ProbeChoice choice = new ProbeChoice();
    private final DeliveryMeter meter = new DeliveryMeter();

    /** Refusals with and without a pause often have different causes. */
    private final Noise bareNoise = new Noise(false);

    private final Noise pauseNoise = new Noise(true);
    private @Nullable Backoff backoff;

    private int inUse;
    private long starts;
    private long refusals;
    private long successes;
    private double averageLatency;
    private double lastStartAt;
    private double spacedUntil;
    private double spacing;
    private boolean holdsWorkBack;

    /** Attempts up to this one started before the last cut. */
    private long staleUpTo;

    private double lastEventAt = Double.NEGATIVE_INFINITY;
    private double silence = SILENCE;

    /** Attempts up to this one have been silent for too long, and no longer count. */
    private long silentUpTo;

    /**
     * Starts from a guess.
     *
     * @param ceiling the most slots that the user allows
     * @param calendarAtZero what a clock that other processes share showed at time zero
     */
    public Learner(
            int slots, OptionalDouble rate, IntSupplier ceiling, double calendarAtZero, SplittableRandom random) {
        quiet = new QuietPeriod(calendarAtZero);
        window = new Window(slots, ceiling, new ProbeInterval(random));
        pace = new Pace(new ProbeInterval(random));
        queue = new QueueLimit(slots, calendarAtZero);
        if (rate.isPresent()) {
            pace.guess(rate.getAsDouble());
            blame.expectRate();
        }
    }

    // Questions

    public int slots() {
        return Math.max(1, Math.min(lastingSlots(), slotsTaken()));
    }

    private int lastingSlots() {
        return Math.min(window.slots(), queue.slots());
    }

    public OptionalDouble startsPerSecond() {
        boolean matters = pace.isLimit() && (successes == 0 || pace.rate() < MOST_GAIN * turnover());
        return matters ? OptionalDouble.of(pace.rate()) : OptionalDouble.empty();
    }

    /** Why the limit is what it is, or null if the server has shown none. */
    public @Nullable String reason() {
        if (queue.hasQueue() && queue.slots() <= window.slots()) {
            return "with more at once, replies got slower or timed out";
        } else if (startsPerSecond().isPresent()) {
            return "faster starts were refused";
        }
        return window.threshold() > 0 && window.isUntried(lastingSlots() + 1L) ? "more at once were refused" : null;
    }

    /** Whether the next start tests a refusal. That takes a task which was never refused, and so is not at fault itself. */
    public boolean wantsFreshTask() {
        return backoff != null || choice.wantsFreshTask(starts);
    }

    /** How many waiting tasks to pass over for the next start. */
    public int tasksToSkip() {
        return wantsFreshTask() ? choice.tasksToSkip() : 0;
    }

    /** Whether a start of this weight would try for more slots than the server is known to take. */
    public boolean wouldProbe(long weight) {
        return !window.isSafe(inUse + weight);
    }

    /** When so many attempts, of this weight in all, may start. */
    public double opensAt(int attempts, long weight) {
        return Math.max(earliestStart(attempts, weight), quiet.opensAt());
    }

    private double earliestStart(int attempts, long weight) {
        double time = Math.max(isPaced() ? pace.opensAt(attempts) : 0, backoff == null ? 0 : backoff.opensAt(attempts));
        if (inUse == 0 && attempts == 1) {
            return time;
        }
        if (inUse + weight > Math.min(slots(), queue.slotsForNow())) {
            return attempts == 1 ? Math.max(time, silentAt()) : Double.POSITIVE_INFINITY;
        }
        if (blame.isOnWindow() && window.isUntried(inUse + weight)) {
            time = Math.max(time, lastStartAt + GAP_BEFORE_PROBE * roundTrip() * weight / Math.max(1, inUse));
        }
        return pace.isLimit() ? time : Math.max(time, spacedUntil + (attempts - INITIAL_WINDOW) * spacing);
    }

    /** Probes have intervals of their own. A slow pace would lengthen the overload, and that would slow the pace. */
    private boolean isPaced() {
        return backoff == null || !backoff.isShut();
    }

    /** While an overload lasts, no more may run than the server had taken. */
    private int slotsTaken() {
        return backoff != null && blame.isOnWindow() ? backoff.slotsTaken : Integer.MAX_VALUE;
    }

    private double silentAt() {
        return lastEventAt + Math.max(silence, SILENT_ROUND_TRIPS * averageLatency);
    }

    // Attempts

    /** So many attempts would start now if they could. A limit rises only while it holds such work back. */
    public void onRequest(int attempts, long weight, double now) {
        endOverloadIfOver(now);
        holdsWorkBack |= earliestStart(attempts, weight) > now;
        if (attempts == 1 && isPaced()) {
            pace.onRequest(now);
        }
    }

    public Sample start(int weight, double now) {
        endOverloadIfOver(now);
        if (now >= silentAt() && inUse > 0) {
            silentUpTo = starts;
            inUse = 0;
            silence *= 2;
        } else if (now >= silentAt() && backoff == null && !pace.isLimit()) {
            meter.restart(now, starts - refusals);
        }
        lastEventAt = now;
        lastStartAt = now;
        holdsWorkBack = false;
        inUse += weight;
        Sample sample = new Sample(++starts, now, weight, inUse);
        sample.refusalsBefore = refusals;
        sample.wasSafe = backoff == null && (blame.isOnWindow() ? window.isSafe(inUse) : pace.isSafe());

        // A first guess beyond the initial window is spread too, so that a refusal is heard before all of it has
        // started.
        double turnoverTime = successes > 0 ? averageLatency : lastingSlots() > INITIAL_WINDOW ? LONGEST_SPACING : 0;
        spacing = Math.min(LONGEST_SPACING, turnoverTime * weight / lastingSlots() / FIRST_GAIN);
        spacedUntil = (inUse == weight ? now : Math.max(spacedUntil, now)) + spacing;
        pace.onStart(now, backoff == null ? MOST_GAIN * turnover() : 0);
        queue.onStart(sample, pace.isLimit(), roundTrip());
        bareNoise.onStart(sample);
        pauseNoise.onStart(sample);
        if (backoff != null) {
            backoff.onStart(sample);
        }
        return sample;
    }

    public void onSuccess(Sample sample, double now) {
        if (!sample.isUnderWay()) {
            return;
        }
        sample.end(Sample.State.SUCCEEDED, now);
        averageLatency += (sample.latency - averageLatency) / Math.min(++successes, ROUND_TRIP_MEMORY);
        silence = SILENCE;
        blame.onSuccess(sample.level);
        endOverloadIfOver(now);
        if (sample.number > staleUpTo && backoff == null) {
            window.onSuccess(
                    sample, holdsWorkBack && window.slots() <= queue.slots() ? inUse : 0, pace.isLimit(), roundTrip());
        }
        queue.read(holdsWorkBack && inUse + sample.weight > queue.slots(), roundTrip(), now);
    }

    public void onTimeout(Sample sample, double now) {
        sample.end(Sample.State.TIMED_OUT, now);
        queue.read(false, Math.max(roundTrip(), sample.latency), now);
    }

    public void onRefusal(Sample sample, Refusal refusal, double now) {
        if (backoff != null && !backoff.isProbe(sample)) {
            endOverloadIfOver(now);
        }
        sample.end(Sample.State.REFUSED, now);
        refusals++;
        // A task that was refused before may be broken, but not if the server has taken some and refused most.
        boolean isSuspect = refusal.repeats() > 0 && (2 * refusals <= starts || successes == 0);
        Backoff open = backoff != null ? backoff : weigh(sample, refusal, isSuspect);
        choice.onRefusal(sample, refusal.repeats() == 0, starts, refusals);
        if (open != null) {
            backoff = open;
            open.onRefusal(sample, refusal, isSuspect, 1 / sendingRate(), now);
            open.slotsTaken = Math.min(open.slotsTaken, slotsTakenAt(sample));
            if (successes == 0 && open.slotsTaken <= 1 && blame.isOnWindow()) {
                blame.expectRate(); // The first starts came in one instant, and a rate with no burst takes just one.
            }
        }
    }

    /** Comes last, for every attempt. One that has not been reported says nothing about load. */
    public void freeSlots(Sample sample, double now) {
        sample.end(Sample.State.DROPPED, now);
        inUse -= sample.number > silentUpTo ? sample.weight : 0;
        lastEventAt = now;
        if (staleUpTo > 0 && backoff == null) {
            quiet.onSlotsFreed(pace.due(), sendingRate(), now);
        }
        queue.read(false, successes > 0 ? roundTrip() : SILENCE, now);
    }

    // Overloads

    /** Returns the overload that a refusal begins, or null if it is no evidence of one. */
    private @Nullable Backoff weigh(Sample sample, Refusal refusal, boolean isSuspect) {
        if (sample.metQuota || sample.number <= staleUpTo) {
            return null;
        }
        Noise noise = refusal.pause() > 0 ? pauseNoise : bareNoise;
        if (isSuspect) {
            noise.onRepeat(refusal.repeats());
            if (!choice.isFirstAfterRefusal(sample)) {
                pace.returnTurn(false);
            }
            return null;
        }
        if (noise.isOverload(sample)) {
            blame.onOverload(sample, window);
            return new Backoff(sample, noise.isKnown() ? 2 : 0, quiet);
        }
        if (refusal.pause() == 0) {
            pace.returnTurn(true);
        }
        return null;
    }

    /** How many of our slots the server had taken when it refused. Both counts may be too low, in different cases. */
    private int slotsTakenAt(Sample refused) {
        long othersThen = refused.level - refused.weight * (refusals - refused.refusalsBefore);
        return (int) Math.max(0, Math.max(inUse - refused.weight, othersThen));
    }

    /** The cut is made when the overload is over, since its length is part of the evidence. */
    private void endOverloadIfOver(double now) {
        Backoff over = backoff;
        if (over == null || !over.isOver(now)) {
            return;
        }
        backoff = null;
        staleUpTo = starts;
        long taken = over.lastProbe().number - 1 - refusals;
        Backoff.Kind kind = kindOf(over);
        DeliveryMeter.Delivery delivery = meter.measure(over, kind, taken, pace.limit());
        if (delivery == null || !needsCut(over, delivery, now)) {
            return;
        }
        long refused = refusals - over.first.refusalsBefore + over.forgiven;
        var cost = new ProbeInterval.Cost(
                refused, over.length() * Math.min(sendingRate(), delivery.rate()), over.lostTask, taken);
        if (kind == Backoff.Kind.CAP) {
            window.cutTo(over.slotsTaken, cost);
        } else {
            pace.cut(sendingRate(), delivery, cost);
            window.makeRoomFor(pace.rate() * roundTrip());
        }
    }

    /** It does not if it is forgiven, or if it shows that the last cuts were in vain. Those are undone here. */
    private boolean needsCut(Backoff over, DeliveryMeter.Delivery delivery, double now) {
        var load = new Undo.Load(window.slots(), sendingRate());
        if (over.lostTask) {
            return true;
        } else if (undo.forgives(load, delivery.rate(), starts)) {
            return false;
        }
        Undo.Load before = undo.onOverload(load, delivery.rate(), starts, now);
        if (before != null) {
            window.restore(before.slots());
            if (pace.isLimit()) {
                pace.guess(before.rate());
            }
        }
        return before == null;
    }

    private Backoff.Kind kindOf(Backoff over) {
        boolean isLong = over.length() > LONG * Math.max(1, 1 / sendingRate());
        // A cap lets attempts in again as soon as others have ended.
        if (blame.isOnWindow() && over.slotsTaken > 0 && (!isLong || over.length() < LONG * roundTrip())) {
            return Backoff.Kind.CAP;
        }
        return isLong ? Backoff.Kind.LONG : Backoff.Kind.BRIEF;
    }

    /** The starts in a second that the slots allow. */
    private double turnover() {
        return lastingSlots() / roundTrip();
    }

    private double sendingRate() {
        return Math.min(pace.rate(), turnover());
    }

    double roundTrip() {
        return successes == 0 ? GUESSED_ROUND_TRIP : Math.max(averageLatency, SHORTEST_ROUND_TRIP);
    }

    /** Takes a rate that has been stated, unless one has been found. */
    void suggestRate(double rate) {
        if (!pace.isLimit()) {
            pace.set(rate);
            blame.expectRate();
        }
    }

    Pace pace() {
        return pace;
    }
}
