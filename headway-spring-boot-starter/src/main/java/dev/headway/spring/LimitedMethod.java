package dev.headway.spring;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.headway.Scheduler;
import dev.headway.task.TaskContext;
import dev.headway.task.TaskOptions;
import java.lang.reflect.Method;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.Arrays;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.interceptor.ExposeInvocationInterceptor;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.util.ReflectionUtils;

/** One {@link Limited} method: what its annotation means, and how a call of it becomes a task. */
final class LimitedMethod {
    private final Method method;
    private final Form form;
    private final Scheduler scheduler;
    private final Nesting nesting;
    private final ClientFailures failures;
    private final TaskOptions named;
    private final CallOptions expressions;

    LimitedMethod(Declaration declaration, ConfigurableListableBeanFactory beans) {
        Limited limited = requireNonNull(declaration.find(Limited.class));
        method = declaration.method();
        TaskOptions options = TaskOptions.options().withName(declaration.toString());
        named = limited.idempotent() ? options.withIdempotent(true) : options;
        try {
            form = Form.of(declaration);
            scheduler = findScheduler(requireNonNull(beans.resolveEmbeddedValue(limited.value())), beans);
            expressions = new CallOptions(limited, declaration, beans);
        } catch (IllegalArgumentException mistake) {
            throw new IllegalStateException("@Limited on " + declaration + ": " + mistake.getMessage());
        }
        nesting = new Nesting(scheduler, declaration.toString());
        failures = new ClientFailures(scheduler);
    }

    private static Scheduler findScheduler(String name, ListableBeanFactory beans) {
        if (!beans.containsBean(name) || !beans.isTypeMatch(name, Scheduler.class)) {
            throw new IllegalArgumentException("there is no scheduler \"" + name + "\". Define it under "
                    + PropertyPath.ofScheduler(name).prefix() + ", or use one of "
                    + Arrays.toString(beans.getBeanNamesForType(Scheduler.class)));
        }
        return beans.getBean(name, Scheduler.class);
    }

    Scheduler scheduler() {
        return scheduler;
    }

    @Nullable
    Object invoke(ProxyMethodInvocation invocation) throws Exception {
        return switch (form) {
            case BLOCKING -> call(invocation, () -> proceed(invocation));
            case BLOCKING_WITH_FUTURE -> completedFuture(call(invocation, () -> valueOf(proceed(invocation))));
            case STAGE -> add(invocation);
            case MONO ->
                ReactiveTask.mono(scheduler, nesting, () -> options(invocation), () -> proceedOnAnyThread(invocation));
            case FLUX ->
                ReactiveTask.flux(scheduler, nesting, () -> options(invocation), () -> proceedOnAnyThread(invocation));
            case SUSPENDING ->
                Coroutines.suspending(
                        scheduler,
                        nesting,
                        () -> options(invocation),
                        invocation,
                        copy -> run(() -> ExposeInvocationInterceptor.INSTANCE.invoke(copy)));
            case FLOW ->
                Coroutines.flow(scheduler, nesting, () -> options(invocation), () -> proceedOnAnyThread(invocation));
        };
    }

    private TaskOptions options(MethodInvocation invocation) {
        return expressions.addTo(named, invocation.getArguments());
    }

    // Blocking methods

    private @Nullable Object call(MethodInvocation invocation, Callable<@Nullable Object> body) throws Exception {
        TaskOptions options = options(invocation);
        nesting.checkBlockingCall();
        RequestThreads.Call blocked = new RequestThreads.Call(scheduler, options);
        try {
            return scheduler.call(
                    () -> {
                        blocked.endWait();
                        return body.call();
                    },
                    blocked.options());
        } catch (TimeoutException e) {
            blocked.requireNotRefused(e);
            throw ReflectionUtils.declaresException(method, TimeoutException.class)
                    ? e
                    : new UncheckedTimeoutException(e);
        } catch (InterruptedException e) {
            if (ReflectionUtils.declaresException(method, InterruptedException.class)) {
                throw e;
            }
            Thread.currentThread().interrupt();
            throw (CancellationException) new CancellationException("the calling thread was interrupted").initCause(e);
        } finally {
            blocked.close();
        }
    }

    private static @Nullable Object valueOf(@Nullable Object future) throws Exception {
        try {
            return future == null ? null : ((Future<?>) future).get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Exception failure ? failure : e;
        }
    }

    // Methods that return a stage

    private CompletableFuture<?> add(ProxyMethodInvocation invocation) {
        nesting.checkAsynchronousCall();
        try {
            return new IsolatedTask(scheduler)
                    .add(
                            Thread.currentThread(),
                            attempt -> WatchedStage.of(
                                    (CompletionStage<?>) proceedOnAnyThread(invocation),
                                    failure -> failures.judge(failure, attempt)),
                            options(invocation));
        } catch (RuntimeException senseless) {
            return CompletableFuture.failedFuture(senseless);
        }
    }

    // Going on to the method

    /** The advice of AspectJ looks for its invocation on the current thread. */
    private Object proceedOnAnyThread(ProxyMethodInvocation invocation) throws Exception {
        Object result = run(() -> ExposeInvocationInterceptor.INSTANCE.invoke(invocation.invocableClone()));
        return requireNonNull(result, () -> named.name().orElseThrow() + " returned null");
    }

    /** An invocation can pass through its advice only once, so each attempt gets a copy. */
    private @Nullable Object proceed(ProxyMethodInvocation invocation) throws Exception {
        return run(invocation.invocableClone()::proceed);
    }

    private @Nullable Object run(Body body) throws Exception {
        TaskContext attempt = TaskContext.current().orElseThrow();
        failures.requireNoPause(attempt);
        Nesting.Frame enclosing = nesting.enter();
        try {
            return body.run();
        } catch (Exception failure) {
            failures.judge(failure, attempt);
            throw failure;
        } catch (Error error) {
            throw error;
        } catch (Throwable other) {
            throw new UndeclaredThrowableException(other);
        } finally {
            nesting.leave(enclosing);
        }
    }

    private interface Body {
        @Nullable
        Object run() throws Throwable;
    }
}
