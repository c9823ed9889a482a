package dev.headway.http.internal;

import static java.util.Objects.requireNonNull;

import dev.headway.http.HttpStatusException;
import dev.headway.internal.AttemptControl;
import dev.headway.internal.Causes;
import dev.headway.limit.Quota;
import dev.headway.task.ThrottledException;
import dev.headway.task.Verdict;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One request on the wire, and the verdict on it. An adapter builds the request from this, and then calls {@link #onHeaders}
 * and {@link #onBody}, or {@link #onFailure}.
 */
public final class Hop {
    /** What the adapter does with a response that has not failed. */
    public enum Next {
        /** Hand it to the caller. */
        DELIVER,
        /** Close it, and let the attempt succeed. The task then runs again, for the next hop. */
        REDIRECT
    }

    /** Enough of a success for a classifier, and of a redirect's page for its connection to be used again. */
    private static final int SHORT_BODY = 16 << 10;

    /** To wait for the start of these would hold back their first events. */
    private static final Pattern STREAMS = Pattern.compile("(?i)event-stream|ndjson|json-seq|jsonl|stream\\+json");

    private final HttpCall call;
    private final HttpCall.Position position;
    private final Request request;
    private final boolean isRetry;
    private final @Nullable AttemptControl attempt;
    private final boolean isOwnTask;
    private final @Nullable EnclosingAttempt enclosing;
    private final ResponseRules rules;

    // Retries are forbidden before an unsafe request is sent, so that a timeout cannot overtake that.
    private final Runnable allowRetry;
    private final Runnable allowEnclosingRetry;

    private volatile Redirects redirects;
    private volatile @Nullable Response<String> response;
    private volatile @Nullable UsageReader usage;

    Hop(
            HttpCall call,
            HttpCall.Position position,
            boolean isRetry,
            @Nullable AttemptControl attempt,
            boolean isOwnTask,
            @Nullable EnclosingAttempt enclosing) {
        this.call = call;
        this.position = position;
        this.isRetry = isRetry;
        this.attempt = attempt;
        this.isOwnTask = isOwnTask;
        this.enclosing = enclosing;
        request = position.request();
        redirects = call.redirects;
        rules = call.policy.responses();
        boolean isSafe = call.isSafeToRepeat(request);
        allowRetry = isSafe || attempt == null || !isOwnTask ? () -> {} : attempt.forbidRetry();
        allowEnclosingRetry = isSafe || enclosing == null ? () -> {} : enclosing.onUnsafeRequest();
        // Asked after the bans, so that either this sees the timeout, or the timeout sees them.
        if (!isSafe
                && ((attempt != null && isOwnTask && attempt.isSuperseded())
                        || (enclosing != null && enclosing.wouldBeRepeated()))) {
            throw new CancellationException(
                    "the request was not sent: its attempt has timed out, and a retry would send it again");
        }
    }

    public String method() {
        return request.method();
    }

    public URI uri() {
        return request.uri();
    }

    /** The caller's headers, without credentials on another origin, and without those of a body that was dropped. */
    public Map<String, List<String>> headers() {
        return request.headers().map();
    }

    /** Whether the caller's body, if there is one, is sent. */
    public boolean hasBody() {
        return request.keepsBody();
    }

    public boolean isRedirected() {
        return position.redirects() > 0;
    }

    /** Whether this or an earlier redirect has left the caller's origin, so that no credentials may be added. */
    public boolean isCrossOrigin() {
        return request.isCrossOrigin();
    }

    /** For an adapter that learns only while it sends what its client would do with a redirect. */
    public void setRedirects(Redirects redirects) {
        this.redirects = redirects;
    }

    /** Starts to count the silence. The adapter stops the timer when the response has ended. */
    public SilenceTimer watchSilence(Consumer<HttpTimeoutException> onSilence) {
        return watchSilence(Optional.empty(), onSilence);
    }

    SilenceTimer watchSilence(Optional<Duration> clientsTimeout, Consumer<HttpTimeoutException> onSilence) {
        SilenceTimer timer =
                new SilenceTimer(call.policy.scheduler().timeSource(), call.silenceLimit(clientsTimeout), onSilence);
        timer.reset();
        return timer;
    }

    /** Reports the quotas, and returns how many of the body's first bytes {@link #onBody} wants. */
    public int onHeaders(int status, Map<String, List<String>> headers) {
        return onHeaders(Response.of(request, status, HeaderValues.copyOf(headers)));
    }

    int onHeaders(Response<String> head) {
        response = head.after(position.previous());
        int status = head.statusCode();
        if (attempt != null && rules.readsQuotas()) {
            // Not after the body: a quota grows stale while that arrives.
            List<Quota> quotas = rules.quotas(status, headerValues(), Instant.now());
            position.quotaKey().learn(headerValues(), quotas);
            quotas.forEach(attempt::reportQuota);
        }
        if (status >= 400) {
            return Response.MAX_ERROR_BYTES;
        }
        boolean isStream = STREAMS.matcher(
                        head.headers().firstValue("Content-Type").orElse(""))
                .find();
        return redirect().isPresent() || (rules.classifier() != null && !isStream) ? SHORT_BODY : 0;
    }

    /**
     * Judges the response.
     *
     * @param start the body's first bytes, as they were sent
     * @throws IOException what the attempt must fail with; an {@link HttpStatusException} if the response is whole and can be
     *     shown to the caller
     */
    public Next onBody(byte[] start) throws IOException {
        return onBody(start, null);
    }

    /** As above, but the receiver says which statuses it can use. */
    Next onBody(byte[] start, @Nullable Receiver<?> receiver) throws IOException {
        Response<String> page = response().withText(start);
        int status = page.statusCode();
        Optional<Request> redirect = redirect();
        if (redirect.isPresent()) {
            return follow(redirect.get(), page);
        }
        Instant now = Instant.now();
        boolean isAdaptive = call.policy.scheduler().isAdaptive();
        ResponseVerdict verdict = rules.verdictOn(status, headerValues(), page.body(), isAdaptive, now);
        boolean isAccepted = receiver != null && receiver.accepts(status);
        boolean isUsable = status >= 400
                ? verdict.isSuccess() || isAccepted
                : verdict.isSuccess() && (receiver == null || isAccepted);
        if (isUsable) {
            return deliver(
                    now,
                    request.headers().firstValue("Range").isPresent() || (receiver != null && receiver.asksForRange()));
        }
        // A signed link may have expired since the redirect gave it.
        if (isRetry
                && isRedirected()
                && verdict.verdict() == Verdict.BAD_REQUEST
                && !verdict.isFinal()
                && call.startOver()) {
            return goOn();
        }
        throw refuse(verdict.isSuccess() ? ResponseVerdict.of(Verdict.BAD_REQUEST) : verdict, page);
    }

    /** Shows the policy a body that is delivered, from its first byte and as it was sent. The buffer is left as it is. */
    public void onBytes(ByteBuffer bytes) {
        UsageReader reader = usage;
        if (reader != null) {
            reader.add(bytes);
        }
    }

    /** For the end of that body, whole or not, while the attempt still holds its slot. */
    public void onEnd() {
        UsageReader reader = usage;
        usage = null;
        if (reader != null && attempt != null) {
            reader.finish()
                    .ifPresent(
                            used -> call.settle(attempt, call.modelOf(request).orElseThrow(), used));
        }
    }

    /** The longest that the attempt waits for a byte. */
    public Duration patience() {
        return call.patience();
    }

    boolean hasEmptyResponse() {
        return !Framing.hasBody(method(), response().statusCode())
                || Framing.declaredLength(response().headers()).orElse(1) == 0;
    }

    /** Whether it does no harm if the server gets the request twice. */
    public boolean isSafeToRepeat() {
        return call.isSafeToRepeat(request);
    }

    /** For a request that got no response, or whose body broke. Returns what the attempt must fail with. */
    public Throwable onFailure(Throwable thrown) {
        Throwable failure = Causes.unwrapCompletion(thrown);
        boolean isUnanswered = response == null;
        boolean wasNeverSent = isUnanswered && HttpFailures.wasNeverSent(failure);
        // Neither says that the server is unwell, so the request is sent again without using up a retry.
        boolean lacksStream = (isUnanswered && HttpFailures.foundNoStream(failure))
                || (HttpFailures.isRetiredConnection(failure) && call.isSafeToRepeat(request));
        Throwable reported = lacksStream
                ? new IOException(failure.getMessage(), new ThrottledException("no HTTP/2 stream was free", failure))
                : failure;
        return onFailed(reported, wasNeverSent || lacksStream, false);
    }

    private Next follow(Request next, Response<String> page) throws IOException {
        if (attempt != null && attempt.isCancelled() && isOwnTask) {
            // A retry may be under way, which must keep its place.
            throw new IOException("the redirect came after its attempt had ended");
        }
        if (!call.follow(position, next, response())) {
            throw refuse(ResponseVerdict.of(Verdict.BAD_REQUEST).asFinal("too many redirects"), page);
        }
        onServed();
        return goOn();
    }

    /** Queues the task again for the call's next request, so that it passes its host's limits. */
    Next goOn() {
        if (attempt != null && isOwnTask) {
            attempt.continueUnder(call.nextKeys());
        }
        return Next.REDIRECT;
    }

    private Next deliver(Instant now, boolean askedForRange) throws IOException {
        try {
            Framing.check(
                    request, askedForRange, response().statusCode(), response().headers());
        } catch (IOException contradiction) {
            throw onFailed(contradiction, false, false);
        }
        rules.exhaustedFor(headerValues(), now)
                .filter(rules::isTooLong)
                .ifPresent(reset -> block(ResponseVerdict.tooLong(reset, now), true));
        // Any other task may make several calls, and has a cost of its own.
        if (isOwnTask || (enclosing != null && enclosing.hasOptionsForRequest())) {
            usage = call.modelOf(request)
                    .map(model -> new UsageReader(model, response().headers()))
                    .orElse(null);
        }
        onServed();
        call.onDelivered();
        return Next.DELIVER;
    }

    private void onServed() {
        if (enclosing != null) {
            if (!call.isSafeToRepeat(request)) {
                enclosing.onEffect();
            }
            enclosing.onCallSucceeded();
            allowEnclosingRetry.run();
        }
    }

    private HttpStatusException refuse(ResponseVerdict verdict, Response<String> page) {
        boolean isForPartition = concernsOnlyPartition(verdict);
        if (verdict.isTooLong()) {
            block(verdict, isForPartition);
        }
        if (attempt != null && isForPartition) {
            attempt.blamePartition();
        }
        boolean isOursToRetry = verdict.verdict() == Verdict.THROTTLED || isSafeToRepeat();
        call.onErrorResponse(verdict.isFinal() || (isRetry && isOursToRetry));
        return onFailed(verdict.toException(page, request.describe()), verdict.hadNoEffect(), verdict.isFinal());
    }

    /**
     * A refusal concerns the whole host, unless it shows that the request's own quota is used up. A model's pause that comes
     * with no quota is taken for the model's, as Google's and Azure's are.
     */
    private boolean concernsOnlyPartition(ResponseVerdict verdict) {
        List<Quota> quotas = rules.stated(headerValues(), Instant.now());
        Optional<ModelCall> model = call.modelOf(request);
        if (quotas.isEmpty()) {
            return model.isPresent()
                    && response().statusCode() == 429
                    && !verdict.pause().isZero();
        }
        return quotas.stream()
                .anyMatch(quota -> quota.remaining() == 0
                        || model.filter(asked -> asked.exceeds(quota)).isPresent());
    }

    private void block(ResponseVerdict verdict, boolean isForPartition) {
        String partition = isForPartition ? position.quotaKey().name() : null;
        BlockedKeys.block(call.policy.scheduler(), partition != null ? partition : call.keyOf(request), verdict);
    }

    private <F extends Throwable> F onFailed(F failure, boolean hadNoEffect, boolean isFinal) {
        if (hadNoEffect && attempt == null && call.isSafeToRepeat(request)) {
            failure.addSuppressed(new HttpFailures.SafeRequest());
        }
        if (hadNoEffect && redirects != Redirects.HIDDEN) {
            allowRetry.run();
            allowEnclosingRetry.run();
        }
        if (attempt != null && isOwnTask) {
            attempt.classifyWith(HttpFailures.PLAIN);
            if (isFinal || !call.canSendAgain(request)) {
                attempt.forbidRetry();
            }
        }
        if (enclosing != null) {
            enclosing.onCallFailed(isFinal);
        }
        return failure;
    }

    Response<String> response() {
        return requireNonNull(response, "onHeaders comes first");
    }

    private Optional<Request> redirect() {
        return call.redirectOf(
                redirects, request, response().statusCode(), response().headers());
    }

    private HeaderValues headerValues() {
        return new HeaderValues(response().headers()::allValues);
    }
}
