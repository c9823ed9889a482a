package dev.headway.http.internal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A blocking client's response body, whose start the policy may read first, and whose end ends the attempt. */
final class WatchedBody {
    private static final Cleaner CLEANER = Cleaner.create();

    private final InputStream source;
    private final SilenceTimer silence;
    private final CompletableFuture<IOException> stopped;

    /** The failure, if there is one. It is decided before the source is closed, since that makes a read fail too. */
    private final CompletableFuture<@Nullable IOException> outcome = new CompletableFuture<>();

    private final CompletableFuture<Boolean> sourceIsClosed = new CompletableFuture<>();

    private ByteBuffer peeked = ByteBuffer.allocate(0);
    private @Nullable Hop hop;

    WatchedBody(InputStream source, SilenceTimer silence, CompletableFuture<IOException> stopped) {
        this.source = source;
        this.silence = silence;
        this.stopped = stopped;
        silence.suspend();
    }

    /** Reads up to so many bytes, which the reader still gets. If the body breaks, only the reader hears of that. */
    byte[] peek(int count) {
        ByteArrayOutputStream start = new ByteArrayOutputStream();
        byte[] buffer = new byte[Math.min(count, 8192)];
        while (start.size() < count && !outcome.isDone()) {
            start.write(buffer, 0, Math.max(0, readSource(buffer, 0, Math.min(buffer.length, count - start.size()))));
        }
        peeked = ByteBuffer.wrap(start.toByteArray());
        return peeked.array();
    }

    /** For a body that is delivered. Shows it to the hop, and tells of its end. */
    void showTo(Hop watcher, Consumer<@Nullable IOException> onEnd) {
        hop = watcher;
        watcher.onBytes(peeked);
        sourceIsClosed.thenRun(() -> {
            watcher.onEnd();
            onEnd.accept(outcome.join());
        });
        if (watcher.hasEmptyResponse() && !peeked.hasRemaining()) {
            peek(1);
        }
    }

    /** If the caller drops the stream without closing it, the garbage collector ends it. So nobody else may refer to it. */
    InputStream newStreamForCaller() {
        InputStream stream = new Stream();
        CLEANER.register(stream, this::close);
        return stream;
    }

    private int read(byte[] bytes, int offset, int length) throws IOException {
        if (peeked.hasRemaining() || length == 0) {
            int count = Math.min(length, peeked.remaining());
            peeked.get(bytes, offset, count);
            return count;
        }
        int count = outcome.isDone() ? -1 : readSource(bytes, offset, length);
        IOException failure = count < 0 ? outcome.join() : null;
        if (failure != null) {
            throw failure;
        }
        return count;
    }

    /** Gives -1 once it is over, for whatever reason. */
    private int readSource(byte[] bytes, int offset, int length) {
        silence.reset();
        try {
            int count = stopped.isDone() ? -1 : source.read(bytes, offset, length);
            if (count < 0) {
                end(stopped.isDone() ? stopped.join() : null);
            } else if (hop != null) {
                hop.onBytes(ByteBuffer.wrap(bytes, offset, count));
            }
            return count;
        } catch (IOException failure) {
            end(stopped.isDone() ? stopped.join() : failure);
            return -1;
        } finally {
            silence.suspend();
        }
    }

    void close() {
        end(null);
    }

    private void end(@Nullable IOException failure) {
        if (!outcome.complete(failure)) {
            return;
        }
        try {
            source.close();
        } catch (IOException alreadyBroken) {
            // Nothing more is wanted of it.
        } finally {
            sourceIsClosed.complete(true);
        }
    }

    private final class Stream extends InputStream {
        private volatile boolean isClosed;

        @Override
        public int read() throws IOException {
            byte[] one = new byte[1];
            return readNBytes(one, 0, 1) == 0 ? -1 : Byte.toUnsignedInt(one[0]);
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
            try {
                int count = WatchedBody.this.read(bytes, offset, length);
                if (isClosed) {
                    throw new IOException("closed");
                }
                return count;
            } finally {
                Reference.reachabilityFence(this);
            }
        }

        @Override
        public int available() throws IOException {
            return peeked.remaining() + (outcome.isDone() ? 0 : source.available());
        }

        @Override
        public void close() {
            isClosed = true;
            end(null);
        }
    }
}
