package dev.headway.engine;

import static dev.headway.engine.Timers.AT_ONCE;
import static dev.headway.engine.Timers.NEVER;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.headway.limit.Quota;
import dev.headway.task.Verdict;
import dev.headway.task.WaitReason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The quotas that attempts have reported. Under a learned limit they are also spread over time. */
final class QuotaLimiter implements Limiter {
    /** More than any server states at once, and few enough to go through at every start. */
    private static final int MOST_ALLOWANCES = 16;

    /** When the whole limit has been spent after a reset and no report comes, one probe starts within these bounds. */
    private static final long SHORTEST_SILENCE = SECONDS.toNanos(1);

    private static final long LONGEST_SILENCE = SECONDS.toNanos(60);

    /** How long an idle key's quota outlasts its reset, so that the next burst is held to the limit too. */
    private static final long MEMORY = Duration.ofMinutes(10).toNanos();

    /** One quota, as it stands after the starts since its report. */
    private static final class Allowance {
        final Quota quota;
        final long reporter;
        final RefillRate refill;
        long resetAt;
        long left;

        // Of the attempts that started after the reset.
        long firstAfterReset = Long.MAX_VALUE;
        long used;
        int running;
        boolean anySucceeded;

        Allowance(Quota quota, long reporter, long resetAt, long left, RefillRate refill) {
            this.quota = quota;
            this.reporter = reporter;
            this.resetAt = resetAt;
            this.left = left;
            this.refill = refill;
        }

        boolean isBucket() {
            return refill.perNano() > 0;
        }

        long timeToRefill(long amount) {
            return (long) (amount / refill.perNano());
        }

        /** What is taken from a bucket puts off its reset. */
        void take(long amount) {
            left -= amount;
            if (isBucket()) {
                resetAt = amount < 0 ? resetAt + timeToRefill(amount) : Timers.plus(resetAt, timeToRefill(amount));
            }
        }
    }

    private final List<Allowance> allowances = new ArrayList<>(2);
    private final @Nullable AdaptiveLimiter adaptive;
    private final boolean findsBuckets;
    private long lastStartAt;

    /** The longest time to a reset so far, which is the best guess at the window's length. */
    private long window = SHORTEST_SILENCE;

    QuotaLimiter(@Nullable AdaptiveLimiter adaptive, boolean findsBuckets) {
        this.adaptive = adaptive;
        this.findsBuckets = findsBuckets;
    }

    /**
     * Returns whether the whole limit of a cost is new or lower.
     *
     * @param later what has started since the reporter, which the report cannot have counted
     */
    boolean obey(Quota quota, Limits.Permit reporter, Demand later, long now) {
        boolean isLower = quota.countsCost();
        RefillRate refill = new RefillRate();
        for (Iterator<Allowance> all = allowances.iterator(); all.hasNext(); ) {
            Allowance other = all.next();
            if (other.quota.countsCost() == quota.countsCost()
                    && other.quota.costName().equals(quota.costName())) {
                isLower &= quota.limit() < other.quota.limit();
                if (other.reporter > reporter.number) {
                    return false;
                }
                if (other.reporter < reporter.number || other.quota.limit() == quota.limit()) {
                    all.remove();
                    refill = other.quota.limit() == quota.limit() ? other.refill : refill;
                }
            }
        }
        long resetIn = Timers.nanos(quota.resetIn());
        window = Math.max(window, resetIn);
        if (findsBuckets) {
            refill.note(quota);
        }
        Allowance allowance =
                new Allowance(quota, reporter.number, Timers.plus(now, resetIn), quota.remaining(), refill);
        if (allowance.isBucket()) {
            allowance.resetAt =
                    Timers.plus(now, allowance.timeToRefill(Math.max(0, quota.limit() - quota.remaining())));
        }
        allowance.take(later.amount(quota));
        boolean isPaced = adaptive != null
                && reporter.sample != null
                && !allowance.isBucket()
                && adaptive.takeAsRate(quota, reporter, now);
        if (!isPaced && allowances.size() < MOST_ALLOWANCES) {
            allowances.add(allowance);
        }
        return isLower;
    }

    /** An old report is not trusted with this: if all tasks cost more, no newer one would ever come. */
    @Nullable
    Quota limitBelow(Demand demand, long now) {
        for (Allowance allowance : allowances) {
            if (demand.amount(allowance.quota) > allowance.quota.limit() && now - allowance.resetAt < MEMORY) {
                return allowance.quota;
            }
        }
        return null;
    }

    @Override
    public long opensAt(Demand demand, long now) {
        long time = AT_ONCE;
        for (Allowance allowance : allowances) {
            long amount = demand.amount(allowance.quota);
            long opensAt = now < allowance.resetAt ? beforeReset(allowance, amount) : afterReset(allowance, demand);
            time = Math.max(time, opensAt);
        }
        return time;
    }

    private long beforeReset(Allowance allowance, long amount) {
        if (allowance.isBucket() && amount > 0) {
            return allowance.resetAt - allowance.timeToRefill(Math.max(0, allowance.quota.limit() - amount));
        }
        if (amount > Math.max(0, allowance.left)) {
            return allowance.resetAt;
        }
        long gap = adaptive == null
                ? 0
                : adaptive.quotaGap(allowance.quota, amount, allowance.left, allowance.resetAt - lastStartAt);
        return gap == 0 ? AT_ONCE : Math.min(allowance.resetAt, Timers.plus(lastStartAt, gap));
    }

    private long afterReset(Allowance allowance, Demand demand) {
        boolean isFirst = allowance.used == 0 && demand.starts() == 1;
        if (isFirst || demand.amount(allowance.quota) <= Math.max(0, allowance.quota.limit() - allowance.used)) {
            return AT_ONCE;
        }
        long silence = allowance.running > 0 ? LONGEST_SILENCE : Math.min(window, LONGEST_SILENCE);
        return demand.starts() > 1 ? NEVER : Timers.plus(lastStartAt, silence);
    }

    @Override
    public WaitReason reason() {
        return WaitReason.QUOTA;
    }

    @Override
    public void onStart(Limits.Permit permit, long now) {
        lastStartAt = now;
        for (Allowance allowance : allowances) {
            if (now < allowance.resetAt) {
                allowance.take(permit.demand.amount(allowance.quota));
            } else {
                allowance.firstAfterReset = Math.min(allowance.firstAfterReset, permit.number);
                allowance.used += permit.demand.amount(allowance.quota);
                allowance.running++;
            }
        }
    }

    /** A report has counted the true cost of the attempts up to its own, but not of later ones. */
    @Override
    public void onSettle(Limits.Permit permit, Demand settled) {
        for (Allowance allowance : allowances) {
            long extra = settled.amount(allowance.quota) - permit.demand.amount(allowance.quota);
            if (permit.number >= allowance.firstAfterReset) {
                allowance.used += extra;
            } else if (permit.number > allowance.reporter) {
                allowance.take(extra);
            }
        }
    }

    @Override
    public void onFeedback(Limits.Permit permit, FailurePolicy.Feedback feedback, long now) {
        for (Allowance allowance : allowances) {
            allowance.anySucceeded |=
                    permit.number >= allowance.firstAfterReset && feedback.verdict() == Verdict.SUCCESS;
        }
    }

    /** A quota is over once attempts from after its reset have succeeded without a report, and no other may bring one. */
    @Override
    public void onEnd(Limits.Permit permit, long now) {
        for (Allowance allowance : allowances) {
            allowance.running -= permit.number >= allowance.firstAfterReset ? 1 : 0;
        }
        allowances.removeIf(allowance ->
                allowance.anySucceeded && (allowance.running == 0 || now - allowance.resetAt > LONGEST_SILENCE));
    }

    @Override
    public long bindsUntil() {
        return allowances.stream()
                .mapToLong(allowance -> allowance.resetAt)
                .max()
                .orElse(AT_ONCE);
    }

    @Override
    public long expiresAt() {
        long time = AT_ONCE;
        for (Allowance allowance : allowances) {
            time = Math.max(time, Timers.plus(Math.max(allowance.resetAt, lastStartAt), MEMORY));
        }
        return time;
    }

    /**
     * Tells a token bucket from a window. A bucket's time to its reset is in proportion to what is missing from it, so all its
     * reports give one rate. A window's reset does not move away as it is used.
     */
    private static final class RefillRate {
        private static final double SECOND = 1e9;

        /** A refusal may name an earlier time than the bucket's reset, so a few reports that do not fit prove nothing. */
        private static final int MOST_MISFITS = 8;

        // The rates, in units a nanosecond, that fit all reports so far.
        private double lowest;
        private double highest = Double.POSITIVE_INFINITY;

        private double shortestReset = Double.POSITIVE_INFINITY;
        private boolean isBucket;
        private int misfits;

        /** The slowest refill that fits the reports, in units a nanosecond. Zero unless they show a bucket. */
        double perNano() {
            return isBucket ? lowest : 0;
        }

        void note(Quota quota) {
            double reset = (double) Timers.nanos(quota.resetIn());
            double missing = (double) (quota.limit() - quota.remaining());
            // Servers round times to seconds or milliseconds, and some round tokens to thousands.
            double resetError = reset % SECOND == 0 ? SECOND : SECOND / 500 + reset / 200;
            double missingError = quota.countsCost() && quota.remaining() % 1000 == 0 ? 1000 : 1;
            double low = Math.max(0, missing - missingError) / (reset + resetError);
            double high =
                    reset > resetError ? (missing + missingError) / (reset - resetError) : Double.POSITIVE_INFINITY;
            if (low > highest || high < lowest) {
                if (isBucket && ++misfits < MOST_MISFITS) {
                    return;
                }
                isBucket = false;
                lowest = 0;
                highest = Double.POSITIVE_INFINITY;
                shortestReset = Double.POSITIVE_INFINITY;
            }
            misfits = 0;
            lowest = Math.max(lowest, low);
            highest = Math.min(highest, high);
            shortestReset = Math.min(shortestReset, reset + resetError);
            isBucket |= reset > 2 * shortestReset && highest < 2 * lowest;
        }
    }
}
