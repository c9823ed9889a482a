package dev.headway.spring;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.BindHandler;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.bind.handler.NoUnboundElementsBindHandler;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.context.properties.source.UnboundElementsSourceFilter;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;

/**
 * The properties under {@code headway}.
 *
 * @param schedulers Schedulers by name. Each becomes a Scheduler bean of that name.
 * @param requestThreadsPerKey How many of a servlet container's threads may wait for one key before its calls are refused.
 *     The default is a quarter of them, and no more than are left free.
 */
@ConfigurationProperties("headway")
record HeadwayProperties(
        @DefaultValue Map<String, SchedulerProperties> schedulers,
        @Nullable Integer requestThreadsPerKey) {
    /** Outside of brackets, Spring drops every other character from a map's key, and says nothing. */
    private static final Pattern WHOLE_NAME = Pattern.compile("([\\w.-]|\\[[^]]*])*");

    static HeadwayProperties from(ConfigurableEnvironment environment) {
        for (PropertySource<?> source : environment.getPropertySources()) {
            if (source instanceof EnumerablePropertySource<?> listed) {
                Arrays.stream(listed.getPropertyNames()).forEach(HeadwayProperties::requireWholeName);
            }
        }
        BindHandler strict = new NoUnboundElementsBindHandler(BindHandler.DEFAULT, new UnboundElementsSourceFilter());
        return Binder.get(environment).bindOrCreate("headway", Bindable.of(HeadwayProperties.class), strict);
    }

    Optional<String> schedulerOfHttpClients() {
        List<String> names = schedulers.entrySet().stream()
                .filter(entry -> entry.getValue().httpClients())
                .map(Map.Entry::getKey)
                .toList();
        if (names.size() > 1) {
            throw PropertyPath.ofScheduler(names.get(1))
                    .invalid("http-clients", true, "only one scheduler may have it, and \"" + names.get(0) + "\" does");
        }
        return names.stream().findFirst();
    }

    private static void requireWholeName(String property) {
        if (property.startsWith("headway.schedulers.")
                && !WHOLE_NAME.matcher(property).matches()) {
            throw new InvalidConfigurationPropertyValueException(
                    property,
                    "...",
                    "a name with other characters than letters, digits, - and _ needs brackets, as in"
                            + " \"[api.example.com:443]\"");
        }
    }
}
