package dev.headway.engine.learning;

import java.util.Arrays;

/** The latencies of the latest attempts of some period, and the levels at which they started. */
final class Latencies {
    static final int MOST = 64;

    /** Differences below so many seconds come from the machine itself, and are no sign of a queue. */
    private static final double RESOLUTION = 0.005;

    private static final int BISECTIONS = 20;

    private double[] seconds = new double[0];
    private int added;
    private int timeouts;
    private double level;

    void add(Sample sample, double latency) {
        if (added == seconds.length && added < MOST) {
            seconds = Arrays.copyOf(seconds, Math.max(4, 2 * added));
        }
        seconds[added++ % MOST] = latency;
        level += (sample.level - level) / size();
        timeouts += sample.state == Sample.State.TIMED_OUT ? 1 : 0;
    }

    int size() {
        return Math.min(added, MOST);
    }

    double level() {
        return level;
    }

    boolean haveMostlyTimedOut() {
        return 2 * timeouts > added;
    }

    /**
     * By what part of the other's mean these are slower. A queue adds about the same time to quick and slow replies, so this
     * is the median of all differences (Hodges and Lehmann), which holds however replies are spread.
     *
     * @param errors so many standard errors are taken off
     */
    double excessOver(Latencies other, double errors) {
        int pairs = size() * other.size();
        double rank = 0.5 - errors * Math.sqrt((size() + other.size() + 1) / (12.0 * pairs));
        if (!(rank > 0 && rank < 1)) {
            return errors > 0 ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        // By bisection, since sorting all differences would hold the lock much longer.
        double[] ours = sorted();
        double[] theirs = other.sorted();
        double low = ours[0] - theirs[theirs.length - 1];
        double high = ours[ours.length - 1] - theirs[0];
        for (int step = 0; step < BISECTIONS; step++) {
            double middle = (low + high) / 2;
            if (differencesUpTo(middle, ours, theirs) > rank * pairs) {
                high = middle;
            } else {
                low = middle;
            }
        }
        return high / other.mean();
    }

    private static int differencesUpTo(double most, double[] ours, double[] theirs) {
        int count = 0;
        int first = 0;
        for (double our : ours) {
            while (first < theirs.length && our - theirs[first] > most) {
                first++;
            }
            count += theirs.length - first;
        }
        return count;
    }

    private double[] sorted() {
        double[] sorted = Arrays.copyOf(seconds, size());
        Arrays.sort(sorted);
        return sorted;
    }

    double mean() {
        return RESOLUTION + Arrays.stream(seconds, 0, size()).average().orElse(0);
    }
}
