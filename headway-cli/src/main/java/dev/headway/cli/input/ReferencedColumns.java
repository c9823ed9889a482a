package dev.headway.cli.input;

import dev.headway.cli.text.Text;
import java.text.Normalizer;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The columns or fields that a run asks for. A word in braces may also be a script's own, as in awk. */
public final class ReferencedColumns {
    // ${name} is a shell's, and %{name} is curl's.
    private static final Pattern BRACES = Pattern.compile("(?<![$%])\\{([^{}]+)}");
    private static final Pattern NAME =
            Pattern.compile("(?!.*\\.\\.)[\\p{L}\\p{N}_@][^$\"'`;,:=|<>*+\\\\\\n]*(?<!\\s)");
    private static final int MOST_SHOWN = 20;

    private final Set<String> inBraces = new LinkedHashSet<>();
    private final Set<String> likely = new LinkedHashSet<>();
    private final @Nullable String key;
    private final boolean usesEveryName;
    private final Consumer<String> warn;

    public ReferencedColumns(List<String> words, @Nullable String key, boolean usesEveryName, Consumer<String> warn) {
        this.key = key;
        this.usesEveryName = usesEveryName;
        this.warn = warn;
        for (String word : words) {
            for (Matcher braces = BRACES.matcher(word); braces.find(); ) {
                String placeholder = braces.group(1);
                String name = PathPart.nameIn(placeholder);
                if (!name.isEmpty()) {
                    inBraces.addAll(List.of(placeholder, name));
                }
                if (NAME.matcher(name).matches() && !word.startsWith("\\", braces.start() - 1)) {
                    likely.add(placeholder);
                }
            }
        }
    }

    /** Whether the run takes the whole header, as for a row sent as JSON. */
    boolean usesEveryName() {
        return usesEveryName;
    }

    /** All that may be a name. */
    Set<String> all() {
        return withKey(inBraces);
    }

    /** Those that look like a name. */
    Set<String> likely() {
        return withKey(likely.stream().map(PathPart::nameIn).toList());
    }

    /** The first that looks like a name, and is not among these. */
    Optional<String> missingFrom(Set<String> found) {
        if (key != null && !found.contains(key)) {
            return Optional.of(key);
        }
        return likely.stream()
                .filter(placeholder -> !found.contains(placeholder))
                .map(PathPart::nameIn)
                .filter(name -> !found.contains(name))
                .findFirst();
    }

    /** The end of a message about a name that is missing. */
    static String insteadOf(String name, Collection<String> present) {
        List<String> shown = present.stream().limit(MOST_SHOWN).toList();
        return "'" + name + "'" + (shown.isEmpty() ? "" : ": it has " + Text.shortened(String.join(", ", shown)));
    }

    void warn(String message) {
        warn.accept(message);
    }

    /** One spelling for names that people take to be the same. */
    static String folded(String name) {
        return Normalizer.normalize(name, Normalizer.Form.NFKC).strip().toLowerCase(Locale.ROOT);
    }

    private Set<String> withKey(Collection<String> names) {
        Set<String> all = new LinkedHashSet<>(names);
        if (key != null) {
            all.add(key);
        }
        return all;
    }
}
