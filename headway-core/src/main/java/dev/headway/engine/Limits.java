package dev.headway.engine;

import static dev.headway.engine.Timers.AT_ONCE;
import static dev.headway.engine.Timers.NEVER;
import static java.util.Objects.requireNonNullElse;

import dev.headway.engine.learning.Sample;
import dev.headway.limit.Breaker;
import dev.headway.limit.LearnedLimit;
import dev.headway.limit.Quota;
import dev.headway.limit.RateLimit;
import dev.headway.task.WaitReason;
import java.time.Duration;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The limits of the scheduler or of one key: slots, a pause, and any {@link Limiter}s. Used under the lock. */
final class Limits {
    private static final Limiter[] NO_LIMITERS = {};

    /** These are the better answer to why a task waits, if slots are lacking too. */
    private static final Set<WaitReason> BEFORE_SLOTS =
            EnumSet.of(WaitReason.BREAKER, WaitReason.RETRY_AFTER, WaitReason.QUOTA);

    /** What one attempt has taken from these limits. */
    final class Permit {
        /** Whose limits they are; null for the scheduler's. */
        final @Nullable KeyState key;

        /** Whether the attempt reports to them. If not, their breaker and their learned limit never see it. */
        private final boolean getsReports;

        /** Its place among the starts, from 1. */
        final long number;

        // The cost of all starts up to and including this one. It may wrap around.
        private long costSoFar;
        private Map<String, Long> namedCostsSoFar;

        Demand demand;
        long startedAt;

        /** The attempt's next permit. */
        @Nullable
        Permit next;

        // What single limiters keep of it.
        SlidingWindowLimiter.@Nullable Entry entry;

        @Nullable
        Sample sample;

        private Permit(Demand demand, @Nullable KeyState key, boolean getsReports) {
            this.demand = demand;
            this.key = key;
            this.getsReports = getsReports;
            startCount += demand.starts();
            totalCost += demand.cost();
            totalNamedCosts = Demand.merge(totalNamedCosts, demand.namedCosts(), 1);
            number = startCount;
            costSoFar = totalCost;
            namedCostsSoFar = totalNamedCosts;
        }

        private Limiter[] limiters() {
            return demand.needsOnlySlots() ? NO_LIMITERS : getsReports ? limiters : limitersForAll;
        }

        /** A debt counts as a later start for every attempt that is yet to report a quota, which errs on the safe side. */
        void settle(Optional<String> name, long trueCost) {
            Demand settled = demand.settledAt(name, trueCost);
            for (Limiter limiter : limiters()) {
                limiter.onSettle(this, settled);
            }
            Demand debt = Demand.NONE.settledAt(name, Math.max(0, settled.cost(name) - demand.cost(name)));
            totalCost += debt.cost();
            costSoFar += debt.cost();
            totalNamedCosts = Demand.merge(totalNamedCosts, debt.namedCosts(), 1);
            namedCostsSoFar = Demand.merge(namedCostsSoFar, debt.namedCosts(), 1);
            demand = settled;
        }

        void report(FailurePolicy.Feedback feedback) {
            for (Limiter limiter : limiters()) {
                limiter.onFeedback(this, feedback, timers.now());
            }
        }

        /** Returns whether tasks that fitted the quota before may not any more. */
        boolean report(Quota reported) {
            quota = quota != null ? quota : add(new QuotaLimiter(adaptive, isPartition), true);
            Demand later = new Demand(
                    startCount - number, 0, totalCost - costSoFar, Demand.merge(totalNamedCosts, namedCostsSoFar, -1));
            return quota.obey(reported, this, later, timers.now());
        }

        void freeSlots() {
            usedSlots -= demand.weight();
            running--;
            for (Limiter limiter : limiters()) {
                limiter.onSlotsFreed(this, timers.now());
            }
        }

        void end() {
            for (Limiter limiter : limiters()) {
                limiter.onEnd(this, timers.now());
            }
        }
    }

    private final Timers timers;
    private final boolean ofKey;

    int maxSlots;
    boolean paused;

    /** A partition has only guests, so its learned limit holds for them. */
    boolean isPartition;

    private boolean hasStarted;
    private boolean hasHadReports;
    private long usedSlots;
    private int running;
    private long startCount;
    private long totalCost;
    private Map<String, Long> totalNamedCosts = Map.of();

    /** All of those below that there are. */
    private Limiter[] limiters = NO_LIMITERS;

    /** Those that also hold for attempts which report elsewhere. */
    private Limiter[] limitersForAll = NO_LIMITERS;

    private @Nullable SlidingWindowLimiter rates;
    private @Nullable CircuitBreaker breaker;
    private @Nullable AdaptiveLimiter adaptive;
    private @Nullable QuotaLimiter quota;
    private @Nullable RetryAfterLimiter retryAfter;

    Limits(int maxSlots, boolean ofKey, Timers timers) {
        this.maxSlots = maxSlots;
        this.ofKey = ofKey;
        this.timers = timers;
    }

    // Whether a start is allowed

    /** A quick test: if false, nothing can start. */
    boolean hasRoom() {
        return usedSlots < maxSlots && !paused;
    }

    /** Work that waits with this demand cannot start before this time: {@link Timers#NEVER} if time alone will not do. */
    long opensAt(Demand demand, boolean getsReports) {
        if (paused || !hasSlotsFor(demand)) {
            return NEVER;
        }
        long time = AT_ONCE;
        for (Limiter limiter : limitersFor(demand, getsReports)) {
            time = Math.max(time, limiter.request(demand, timers.now()));
        }
        return time;
    }

    boolean allows(Demand demand) {
        return timers.hasCome(opensAt(demand, true));
    }

    /** When the last of the limiters that time will open does so, whatever the slots say. */
    long timedOpening(Demand demand, boolean getsReports) {
        return Stream.of(limitersFor(demand, getsReports))
                .mapToLong(limiter -> limiter.opensAt(demand, timers.now()))
                .filter(time -> time != NEVER)
                .max()
                .orElse(AT_ONCE);
    }

    /** One attempt that is heavier than a limit which was lowered after its task was added runs alone. */
    private boolean hasSlotsFor(Demand demand) {
        return usedSlots + demand.weight() <= maxSlots || (usedSlots == 0 && demand.starts() <= 1);
    }

    private Limiter[] limitersFor(Demand demand, boolean getsReports) {
        return demand.needsOnlySlots() ? NO_LIMITERS : getsReports || isPartition ? limiters : limitersForAll;
    }

    /** What stands in the way, if anything. */
    @Nullable
    WaitReason obstacle(Demand demand, boolean getsReports) {
        if (paused) {
            return WaitReason.PAUSED;
        }
        WaitReason reason = hasSlotsFor(demand) ? null : ofKey ? WaitReason.KEY_CONCURRENCY : WaitReason.CONCURRENCY;
        for (Limiter limiter : limitersFor(demand, getsReports)) {
            if (!timers.hasCome(limiter.opensAt(demand, timers.now()))) {
                if (BEFORE_SLOTS.contains(limiter.reason())) {
                    return limiter.reason();
                }
                reason = requireNonNullElse(reason, limiter.reason());
            }
        }
        return reason;
    }

    /** The rate limit that this demand could never pass, if any. */
    @Nullable
    RateLimit rateLimitBelow(Demand demand) {
        return rates == null ? null : rates.limitBelow(demand);
    }

    /** The reported quota whose whole limit is less than this demand, if any. */
    @Nullable
    Quota quotaBelow(Demand demand) {
        // A partition's costs are estimates, so only the server can say that one is too high.
        return quota == null || isPartition ? null : quota.limitBelow(demand, timers.now());
    }

    // Charging

    Permit acquire(Demand demand, @Nullable KeyState key, boolean getsReports) {
        usedSlots += demand.weight();
        running++;
        hasStarted = true;
        hasHadReports |= getsReports;
        Permit permit = new Permit(demand, key, getsReports);
        for (Limiter limiter : permit.limiters()) {
            permit.startedAt = timers.now();
            limiter.onStart(permit, permit.startedAt);
        }
        return permit;
    }

    // Changing the limits

    void setRateLimits(List<RateLimit> limits) {
        if (rates == null && !limits.isEmpty()) {
            rates = add(new SlidingWindowLimiter(ofKey ? WaitReason.KEY_RATE : WaitReason.RATE), true);
        }
        if (rates != null) {
            rates.setLimits(limits, timers.now());
        }
    }

    void addBreaker(Breaker settings, Runnable onOpen) {
        breaker = add(new CircuitBreaker(settings, ofKey, timers, onOpen), false);
    }

    void makeAdaptive(@Nullable LearnedLimit first, Limits overall) {
        adaptive = add(new AdaptiveLimiter(first, () -> Math.min(maxSlots, overall.maxSlots), timers), false);
    }

    void pauseFor(Duration delay) {
        retryAfter = retryAfter != null ? retryAfter : add(new RetryAfterLimiter(), true);
        retryAfter.until = Math.max(retryAfter.until, timers.after(delay));
    }

    private <L extends Limiter> L add(L limiter, boolean isForAll) {
        limiters = with(limiters, limiter);
        limitersForAll = isForAll ? with(limitersForAll, limiter) : limitersForAll;
        return limiter;
    }

    private static Limiter[] with(Limiter[] limiters, Limiter another) {
        Limiter[] longer = Arrays.copyOf(limiters, limiters.length + 1);
        longer[limiters.length] = another;
        return longer;
    }

    // Questions

    int running() {
        return running;
    }

    long startCount() {
        return startCount;
    }

    /** How many slots may be in use now, which a learned limit may make fewer than the most. */
    int usableSlots() {
        return adaptive == null ? maxSlots : adaptive.slots();
    }

    /** How busy they are for their size: the larger of the share of slots and the share of a rate that is in use. */
    double load() {
        return Math.max((double) usedSlots / usableSlots(), rates == null ? 0 : rates.load(timers.now()));
    }

    List<RateLimit> rateLimits() {
        return rates == null ? List.of() : rates.limits();
    }

    List<Limiter> limiters() {
        return List.of(limiters);
    }

    boolean hasLimiters() {
        return limiters.length > 0;
    }

    @Nullable
    AdaptiveLimiter adaptive() {
        return adaptive;
    }

    /** Nothing is learned of a key that has only been a task's second. */
    Optional<LearnedLimit> learnedLimit() {
        return Optional.ofNullable(hasStarted && !hasHadReports ? null : adaptive)
                .map(AdaptiveLimiter::snapshot);
    }

    boolean hasOpenBreaker() {
        return breaker != null && breaker.isOpen();
    }

    /** The failure for which tasks must now fail instead of waiting, if any. */
    @Nullable
    Throwable failsFastFor() {
        return breaker == null ? null : breaker.failsFastFor();
    }

    /** When no limiter has anything left to remember, or only nothing that binds. */
    long expiresAt(boolean asSoonAsAllowed) {
        long time = AT_ONCE;
        for (Limiter limiter : limiters) {
            time = Math.max(time, asSoonAsAllowed ? limiter.bindsUntil() : limiter.expiresAt());
        }
        return time;
    }

    /** The pause that the other side asked for. It is the smallest example of a limiter. */
    private static final class RetryAfterLimiter implements Limiter {
        long until = AT_ONCE;

        @Override
        public long opensAt(Demand demand, long now) {
            return until;
        }

        @Override
        public WaitReason reason() {
            return WaitReason.RETRY_AFTER;
        }

        @Override
        public long holdsBackUntil(@Nullable Demand next, long now) {
            return until;
        }

        @Override
        public long expiresAt() {
            return until;
        }
    }
}
