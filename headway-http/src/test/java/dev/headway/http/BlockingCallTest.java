package dev.headway.http;

import static dev.headway.task.TaskOptions.options;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import dev.headway.http.internal.BlockingCall;
import dev.headway.http.internal.Redirects;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** What the adapters of blocking clients share. */
class BlockingCallTest extends HttpFixture {
    @Test
    void aReadThatFailsBecauseItsBodyIsBeingClosedIsNotHeldAgainstTheServer() throws Exception {
        var body = new AtomicReference<InputStream>();
        var isClosed = new AtomicBoolean();
        var source = new FilterInputStream(InputStream.nullInputStream()) {
            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                throw new IOException("Socket closed");
            }

            /** Stands for a reader on another thread, which wakes before this returns. */
            @Override
            public void close() {
                if (!isClosed.getAndSet(true)) {
                    assertThatIOException().isThrownBy(body.get()::read);
                }
            }
        };
        var call = new HttpRules(scheduler).policy().newCall("GET", server.uri(), Map.of(), options(), Redirects.NEVER);
        body.set(new BlockingCall<>(call, sending -> new BlockingCall.Reply<>("", 200, Map.of(), source), () -> false)
                .run()
                .body());

        body.get().close();

        assertThat(scheduler.stats().succeeded()).isOne();
    }
}
