package dev.headway.spring;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import java.io.IOException;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.Ordered;
import org.springframework.core.env.Environment;

/** Marks the threads that serve requests as {@link RequestThreads}. */
final class RequestThreadsFilter implements Filter, Ordered {
    private static final int USUAL_THREADS = 200;

    private final RequestThreads threads;

    RequestThreadsFilter(HeadwayProperties properties, Environment environment) {
        Integer perKey = properties.requestThreadsPerKey();
        if (perKey != null && perKey < 0) {
            throw new PropertyPath("headway").invalid("request-threads-per-key", perKey, "it must not be negative");
        }
        threads = perKey == null ? ofServer(Binder.get(environment)) : RequestThreads.withFixedBound(perKey);
    }

    private static RequestThreads ofServer(Binder binder) {
        if (Runtime.version().feature() >= 21
                && binder.bind("spring.threads.virtual.enabled", Boolean.class).orElseGet(() -> false)) {
            return RequestThreads.withFixedBound(Integer.MAX_VALUE);
        }
        int all = binder.bind("server.tomcat.threads.max", Integer.class)
                .orElseGet(() ->
                        binder.bind("server.jetty.threads.max", Integer.class).orElseGet(() -> USUAL_THREADS));
        return new RequestThreads(all, Math.max(1, all / 4));
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        RequestThreads.CURRENT.set(threads);
        try {
            chain.doFilter(request, response);
        } finally {
            RequestThreads.CURRENT.remove();
        }
    }

    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
