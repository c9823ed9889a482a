package dev.headway.http.internal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Passes a cancel back to the request, also from the futures that are derived from it, as the JDK's client does. */
final class CancellingFuture<T extends @Nullable Object> extends CompletableFuture<T> {
    private final Future<?> request;
    private final Runnable closeBody;

    /** The body is closed if a step is cancelled that was yet to complete, since that step may have been its reader. */
    CancellingFuture(Future<?> request, Runnable closeBody) {
        this.request = request;
        this.closeBody = closeBody;
    }

    Future<?> request() {
        return request;
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        boolean cancelled = super.cancel(mayInterruptIfRunning);
        request.cancel(mayInterruptIfRunning);
        if (cancelled) {
            closeBody.run();
        }
        return cancelled;
    }

    @Override
    public <U extends @Nullable Object> CompletableFuture<U> newIncompleteFuture() {
        return new CancellingFuture<>(request, closeBody);
    }
}
