package dev.headway.engine;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** A binary heap whose nodes know their place, so that removing or changing any of them takes logarithmic time. */
final class Heap<N extends Heap.Node> {
    /** The lowest rank comes first, and then the lowest order. Ranks may wrap around. */
    static class Node {
        long rank;
        long order;

        /** From 1, and 0 while it is in no heap. */
        private int index;

        final boolean isInHeap() {
            return index != 0;
        }
    }

    private @Nullable Node[] nodes = new Node[2];
    private int size;

    int size() {
        return size;
    }

    @Nullable
    N first() {
        return size == 0 ? null : at(1);
    }

    /** The first so many, in order. */
    List<N> first(int most) {
        List<N> found = new ArrayList<>();
        PriorityQueue<Integer> candidates = new PriorityQueue<>((one, other) -> isBefore(at(one), at(other)) ? -1 : 1);
        for (Integer index = size == 0 ? null : 1; index != null && found.size() < most; index = candidates.poll()) {
            found.add(at(index));
            for (int child = 2 * index; child <= Math.min(size, 2 * index + 1); child++) {
                candidates.add(child);
            }
        }
        return found;
    }

    /** Adds a node, or moves it to where it now belongs. */
    void put(Node node, long rank, long order) {
        node.rank = rank;
        node.order = order;
        if (node.index == 0) {
            if (++size == nodes.length) {
                nodes = Arrays.copyOf(nodes, 2 * size);
            }
            node.index = size;
        }
        siftUp(node, siftDown(node, node.index));
    }

    void remove(Node node) {
        Node last = at(size);
        nodes[size--] = null;
        if (last != node) {
            siftUp(last, siftDown(last, node.index));
        }
        node.index = 0;
    }

    private int siftDown(Node node, int start) {
        int hole = start;
        for (int child = 2 * hole; child <= size; child = 2 * hole) {
            if (child < size && isBefore(at(child + 1), at(child))) {
                child++;
            }
            if (isBefore(node, at(child))) {
                break;
            }
            place(at(child), hole);
            hole = child;
        }
        return hole;
    }

    private void siftUp(Node node, int start) {
        int hole = start;
        for (; hole > 1 && isBefore(node, at(hole / 2)); hole /= 2) {
            place(at(hole / 2), hole);
        }
        place(node, hole);
    }

    private void place(Node node, int index) {
        nodes[index] = node;
        node.index = index;
    }

    @SuppressWarnings("unchecked") // Nothing else is put in.
    private N at(int index) {
        return (N) requireNonNull(nodes[index]);
    }

    private static boolean isBefore(Node one, Node other) {
        long difference = one.rank - other.rank;
        return difference != 0 ? difference < 0 : one.order < other.order;
    }
}
