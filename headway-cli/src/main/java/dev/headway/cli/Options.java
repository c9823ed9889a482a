package dev.headway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.headway.Scheduler;
import dev.headway.cli.download.DownloadTemplate;
import dev.headway.cli.help.Completion;
import dev.headway.cli.http.Headers;
import dev.headway.cli.http.RequestTemplate;
import dev.headway.cli.http.UrlTemplate;
import dev.headway.cli.input.Keys;
import dev.headway.cli.input.Line;
import dev.headway.cli.input.Lines;
import dev.headway.cli.joblog.History;
import dev.headway.cli.process.Command;
import dev.headway.cli.process.Launcher;
import dev.headway.cli.process.Placeholders;
import dev.headway.cli.proxy.ProxyFlags;
import dev.headway.cli.text.Passwords;
import dev.headway.cli.text.Text;
import dev.headway.limit.RateLimit;
import dev.headway.task.Retry;
import dev.headway.task.TaskOptions;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The flags. Scripts depend on them: add, but never rename or remove. */
@CommandLine.Command(
        name = "headway",
        customSynopsis = "headway [OPTION]... [-- COMMAND [ARGUMENT]...]",
        sortOptions = false,
        description = {
            "",
            "Runs one job for each line of input, a limited number at once.",
            "Each line is a shell command. With a COMMAND there is no shell: the line",
            "replaces {} or is appended, and stays one argument whatever it holds.",
            "{.} {/} {//} {/.} are parts of it, {#} is the job's number and {%%} its slot.",
            ""
        },
        footer = {
            "",
            "Examples:",
            "  headway -j 2 -a jobs.txt",
            "  find . -name '*.log' -print0 | headway -0 -- gzip",
            "  headway --csv -a users.csv --rate 5/s -- ./invite {email} {name}",
            "  headway --csv -a users.csv --url https://example.org/users --json -H @headers",
            "  headway --download files --adaptive < urls.txt",
            "  headway --proxy-for https://api.example.com --port 8080",
            "  headway -j 10 --key host --jobs-per-key 4 --rate-per-key 50/s --timeout 30s \\",
            "    --retries 3 --joblog run.jsonl --resume -- curl -fsSO {} < urls.txt",
            "",
            "Exit status: 0 if all jobs succeeded, 1 if any failed or a halt left some",
            "undone, 2 for wrong usage or unreadable input, 130 after Ctrl-C, 141 if the",
            "output pipe was closed.",
            "",
            "Ctrl-C cancels the jobs, a second one kills them, and Ctrl-Z suspends them.",
            "With --url, the first lets the requests in flight finish.",
            "Jobs find their attempt's number in HEADWAY_ATTEMPT. Options for Headway's own",
            "Java go in HEADWAY_JAVA_OPTS."
        })
final class Options {
    private static final int THROTTLED_RETRIES = 20;
    private static final String REDIS_VARIABLE = Launcher.REDIS_VARIABLE;
    private static final int REQUESTS_AT_ONCE = 8;
    private static final int ADAPTIVE_CEILING = 100;

    /** What follows {@code --}. */
    List<String> words = List.of();

    /** The long names of the flags that were given. */
    List<String> given = List.of();

    @Option(
            names = {"-a", "--arg-file"},
            paramLabel = "FILE",
            description = "Read the lines from FILE, not standard input.")
    @Nullable
    Path inputFile;

    @Option(
            names = {"-0", "--null"},
            description = "Lines end with NUL, as from find -print0.")
    boolean nulSeparated;

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            description = "The list's encoding, such as windows-1252 or utf-16. Default: utf-8.")
    Charset encoding = UTF_8;

    @Option(names = "--csv", description = "Each row below the header is a job. {name} and {1} are its columns.")
    boolean csv;

    @Option(names = "--jsonl", description = "Each line is a JSON object. {name} is a field.")
    boolean jsonl;

    @Option(
            names = "--separator",
            paramLabel = "CHAR",
            description = "What separates the columns, such as ; or tab. Default: as the header shows.")
    @Nullable
    String separator;

    @Option(names = "--no-header", description = "The first CSV row is a job too.")
    boolean noHeader;

    @Option(
            names = "--template",
            description =
                    "With -I, still fill in {.} (no extension), {/} (file name), {//} (folder), {/.}, {#} (the job's number) and {%%} (its slot).")
    boolean template;

    @Option(names = "-I", paramLabel = "TEXT", description = "TEXT stands for the line, and {} and its like are text.")
    @Nullable
    String wholeLine;

    @Option(
            names = "--shell",
            paramLabel = "PATH",
            description = "The shell for lines that are commands. Default: /bin/sh.")
    @Nullable
    Path shell;

    @Option(
            names = "--url",
            paramLabel = "TEMPLATE",
            description =
                    "Each line or row is a request to this URL, and prints a line of JSON. Values are percent-encoded. With --download, what to fetch.")
    @Nullable
    String url;

    @Option(
            names = {"-X", "--request"},
            paramLabel = "METHOD",
            description = "Default: GET, or POST with a body.")
    @Nullable
    String method;

    @Option(
            names = {"-H", "--header"},
            paramLabel = "HEADER",
            description =
                    "Send 'Name: value', or the lines of @FILE. A value may have placeholders. 'Name:' leaves a header out.")
    List<String> headerArguments = new ArrayList<>();

    @Option(names = "--json", description = "Send the row as a JSON object. CSV cells are strings.")
    boolean json;

    @Option(
            names = "--body",
            paramLabel = "TEMPLATE",
            description =
                    "Send this JSON, or that of @FILE. Values within quotes are escaped. Outside quotes, a JSON field keeps its type, and a cell is a string unless it is a plain number, true or false.")
    @Nullable
    String body;

    @Option(
            names = "--resend",
            description = "With --resume or --retry-failed, also send the requests that are in doubt.")
    boolean resend;

    @Option(
            names = "--download",
            paramLabel = "DIR",
            description = "Each line is a URL, to be saved in DIR if it has changed. Lines are grouped by host.")
    @Nullable
    Path download;

    @Option(
            names = {"-o", "--output"},
            paramLabel = "TEMPLATE",
            description = "Name each download within DIR, as in '{year}/{id}.pdf'. A line can also be URL<TAB>name.")
    @Nullable
    String output;

    @Option(names = "--url-folders", description = "Save downloads under their URL's host and folders.")
    boolean urlFolders;

    @Option(names = "--content-disposition", description = "Let the server name a download that you have not named.")
    boolean contentDisposition;

    @CommandLine.Mixin
    ProxyFlags proxy = new ProxyFlags();

    @Option(
            names = {"-j", "--jobs"},
            paramLabel = "N",
            description =
                    "Run at most N jobs at once. Default: the cores, or 8 with --url or --download, or 100 with --adaptive.")
    @Nullable
    Integer jobs;

    @Option(names = "--rate", paramLabel = "RATE", description = "Start at most so many: 50/s, 100/m, 1000/h, 1/5s.")
    List<RateLimit> rates = new ArrayList<>();

    @Option(
            names = "--key",
            paramLabel = "host|REGEX",
            description = "Group lines by their URL's host, or by what REGEX (or its first group) matches.")
    @Nullable
    Keys keys;

    @Option(names = "--key-column", paramLabel = "NAME", description = "Group rows by this column or field.")
    @Nullable
    String keyColumn;

    @Option(names = "--jobs-per-key", paramLabel = "N", description = "Run at most N jobs of one key at once.")
    @Nullable
    Integer jobsPerKey;

    @Option(names = "--rate-per-key", paramLabel = "RATE", description = "As --rate, for each key.")
    List<RateLimit> ratesPerKey = new ArrayList<>();

    @Option(names = "--adaptive", description = "Learn the limit, for each key if there are keys. -j is the ceiling.")
    boolean adaptive;

    @Option(
            names = "--throttle-exit",
            paramLabel = "N",
            description = "This exit status means \"too fast\", and gets 20 retries of its own.")
    @Nullable
    Integer throttleExit;

    @Option(names = "--timeout", paramLabel = "TIME", description = "End an attempt after TIME: 500ms, 30s, 5m, 1h.")
    @Nullable
    Duration timeout;

    @Option(names = "--grace", paramLabel = "TIME", description = "The time between TERM and KILL. Default: 2s.")
    Duration grace = Duration.ofSeconds(2);

    @Option(names = "--retries", paramLabel = "N", description = "Try a failed job up to N more times.")
    int retries;

    @Option(names = "--retry-delay", paramLabel = "TIME", description = "Wait before each retry. Default: 1s.")
    Duration retryDelay = Duration.ofSeconds(1);

    @Option(names = "--backoff", paramLabel = "MAX", description = "Double the delay after each retry, up to MAX.")
    @Nullable
    Duration backoff;

    @Option(
            names = "--retry-on-exit",
            paramLabel = "LIST",
            description = "Retry only these statuses, such as 7,28 or 64-78, and timeouts.")
    @Nullable
    Statuses retryOnExit;

    @Option(
            names = "--halt-after",
            paramLabel = "N|N%",
            description =
                    "After so many failures start no more, and let the running jobs finish. SIGUSR1 does the same.")
    @Nullable
    HaltRule haltAfter;

    @Option(names = "--fail-fast", description = "Cancel all other jobs once one has failed.")
    boolean failFast;

    @Option(
            names = {"-k", "--keep-order"},
            description = "Print the output in the order of the input.")
    boolean keepOrder;

    @Option(names = "--tag", description = "Put the input and a tab before each line of output.")
    boolean tag;

    @Option(names = "--line-buffer", description = "Pass whole lines on as they come.")
    boolean lineBuffer;

    @Option(names = "--dry-run", description = "Print the commands, and run nothing.")
    boolean dryRun;

    @Option(names = "--joblog", paramLabel = "FILE", description = "Append one line of JSON for each job to FILE.")
    @Nullable
    Path jobLog;

    @Option(names = "--resume", description = "Skip the lines that succeeded in the job log's last run.")
    boolean resume;

    @Option(names = "--resume-all", description = "Skip the lines that succeeded in any run of the job log.")
    boolean resumeAll;

    @Option(names = "--list-failed", description = "Print the inputs that failed, by the job log.")
    boolean listFailed;

    @Option(names = "--retry-failed", description = "Run those again, by the logged command unless one is given.")
    boolean retryFailed;

    @Option(names = "--timeline", paramLabel = "FILE.svg", description = "Draw when each job waited and ran.")
    @Nullable
    Path timeline;

    @Option(
            names = "--redis",
            paramLabel = "URL",
            description = "Share the limits through this Redis. Default with --name: $" + REDIS_VARIABLE + ".")
    @Nullable
    String redis;

    @Option(names = "--name", paramLabel = "NAME", description = "What all who share the limits call them.")
    @Nullable
    String name;

    @Option(
            names = "--lease",
            paramLabel = "TIME",
            description = "How long a dead process's shared slots stay taken. Default: 30s.")
    @Nullable
    Duration lease;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Print the common options.")
    boolean help;

    @Option(names = "--help-all", description = "Print every option.")
    boolean helpAll;

    @Option(names = "--man", description = "Print the source of the man page.")
    boolean man;

    @Option(names = "--completion", paramLabel = "bash|zsh", description = "Print the completion script.")
    @Nullable
    Completion completion;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Print the version.")
    boolean version;

    private @Nullable Headers headers;
    private @Nullable RequestTemplate request;

    /** The arguments that turn an input into a job, as the job log keeps them. */
    List<String> jobTemplate() {
        List<String> arguments = new ArrayList<>();
        add(arguments, csv, "--csv");
        add(arguments, jsonl, "--jsonl");
        add(arguments, template, "--template");
        add(arguments, wholeLine != null, "-I=" + wholeLine);
        add(arguments, shell != null, "--shell=" + shell);
        add(arguments, download != null, "--download=" + download);
        add(arguments, output != null, "--output=" + output);
        add(arguments, urlFolders, "--url-folders");
        add(arguments, contentDisposition, "--content-disposition");
        add(arguments, url != null, "--url=" + url);
        add(arguments, method != null, "--request=" + method);
        add(arguments, json, "--json");
        add(arguments, body != null, "--body=" + body);
        headerArguments.forEach(header -> arguments.add("--header=" + Headers.withoutValue(header)));
        add(arguments, !words.isEmpty(), "--");
        arguments.addAll(words);
        return arguments;
    }

    /** Whether the arguments say what to do with a line, rather than leave it to the default shell. */
    boolean namesAction() {
        return !words.isEmpty() || shell != null || usesHttp();
    }

    boolean usesHttp() {
        return url != null || download != null || proxy.url != null;
    }

    /** The headers of -H. Their files are read once, since they may be pipes. */
    Headers headers() {
        headers = headers == null ? Headers.parse(headerArguments) : headers;
        return headers;
    }

    /** Only with --url. */
    RequestTemplate request() {
        if (request == null) {
            String verb = requireNonNullElse(method, json || body != null ? "POST" : "GET")
                    .toUpperCase(Locale.ROOT);
            request = new RequestTemplate(
                    verb, new UrlTemplate(requireNonNull(url), placeholders()), headers(), bodyTemplate(), json, jsonl);
        }
        return request;
    }

    /** Only with --download. */
    DownloadTemplate downloads() {
        return new DownloadTemplate(url, output, urlFolders, headers(), placeholders());
    }

    /** All the texts that may have placeholders. */
    List<String> templates() {
        String sent = url == null ? null : request().body();
        return Stream.of(
                        words.stream(),
                        Stream.ofNullable(url),
                        Stream.ofNullable(output),
                        Stream.ofNullable(sent),
                        headers().asMap().values().stream().flatMap(List::stream))
                .flatMap(texts -> texts)
                .toList();
    }

    /** Refuses a template that would go wrong for every line. */
    void requireFits(Line line) {
        if (download != null) {
            downloads().requireFits(line);
        } else if (url != null) {
            request().requireFits(line);
        } else {
            command().requireFits(line);
        }
    }

    /** Where --key looks. */
    String keyedText(Line line) {
        return url != null && keys != null && keys.isByHost() ? placeholders().fill(url, line) : line.text();
    }

    private @Nullable String bodyTemplate() {
        if (body == null || !body.startsWith("@")) {
            return body;
        }
        Lines lines = Lines.open(Path.of(body.substring(1)), UTF_8, false, Lines.LONGEST_RECORD);
        return Stream.generate(lines::next)
                .takeWhile(Objects::nonNull)
                .map(line -> requireNonNull(line).text())
                .collect(Collectors.joining("\n"));
    }

    /** Takes from a logged template what these arguments leave open. */
    void adopt(Options logged) {
        if (!namesAction()) {
            words = logged.words;
            shell = logged.shell;
            download = logged.download;
            output = logged.output;
            urlFolders = logged.urlFolders;
            contentDisposition = logged.contentDisposition;
            url = logged.url;
            method = method == null ? logged.method : method;
            if (!json && body == null) {
                json = logged.json;
                body = logged.body;
            }
            if (headerArguments.isEmpty()) {
                OptionChecks.require(
                        logged.headerArguments.stream().noneMatch(header -> header.endsWith(Passwords.MASK)),
                        "the job log does not keep the values of headers: give -H again");
                headerArguments = logged.headerArguments;
            }
        }
        if (!words.isEmpty() || url != null) {
            csv |= logged.csv;
            jsonl |= logged.jsonl;
            template |= logged.template;
            wholeLine = wholeLine == null ? logged.wholeLine : wholeLine;
        }
    }

    /** Fills in what is implied or comes from the environment, and refuses what makes no sense. */
    void complete() {
        if (inputFile != null && inputFile.toString().equals("-")) {
            inputFile = null;
        }
        if (download != null && !hasKeys()) {
            keys = Keys.parse("host");
        }
        if (redis == null && name != null) {
            redis = System.getenv(REDIS_VARIABLE);
        }
        OptionChecks.check(this);
    }

    int slots() {
        if (jobs != null) {
            return jobs;
        }
        return adaptive
                ? ADAPTIVE_CEILING
                : usesHttp() ? REQUESTS_AT_ONCE : Runtime.getRuntime().availableProcessors();
    }

    boolean hasKeys() {
        return keys != null || keyColumn != null;
    }

    /** Whether one key may have to wait while another could start. */
    boolean limitsKeys() {
        return hasKeys() && (jobsPerKey != null || !ratesPerKey.isEmpty() || adaptive || usesHttp());
    }

    boolean readsStandardInput() {
        return inputFile == null && !retryFailed && proxy.url == null;
    }

    @Nullable
    Character separator() {
        return separator == null
                ? null
                : Character.valueOf(separator.matches("tab|\\\\t") ? '\t' : separator.charAt(0));
    }

    History.Keep keep() {
        if (retryFailed) {
            return History.Keep.FAILURES;
        }
        return resumeAll
                ? History.Keep.ALL_SUCCESSES
                : resume ? History.Keep.SUCCESSES_OF_LAST_RUN : History.Keep.NOTHING;
    }

    /** What goes before each line of a job's output. */
    String tagFor(Line line) {
        return tag ? Text.printable(Passwords.hidden(line.text())) + "\t" : "";
    }

    Placeholders placeholders() {
        return new Placeholders(wholeLine == null ? "{}" : wholeLine, template || wholeLine == null);
    }

    Command command() {
        return new Command(words, placeholders(), shell == null ? "/bin/sh" : shell.toString());
    }

    Scheduler.Builder scheduler() {
        Scheduler.Builder builder = Scheduler.builder()
                .name("headway")
                .maxConcurrency(slots())
                .defaults(TaskOptions.options().withInterruptible(false).withRetry(retry()));
        if (adaptive && hasKeys()) {
            builder.adaptivePerKey();
        } else if (adaptive) {
            builder.adaptive();
        }
        if (jobsPerKey != null) {
            builder.maxConcurrencyPerKey(jobsPerKey);
        }
        rates.forEach(builder::rateLimit);
        ratesPerKey.forEach(builder::rateLimitPerKey);
        return builder;
    }

    private Retry retry() {
        Retry retry = backoff == null
                ? Retry.fixed(retries, retryDelay)
                : Retry.exponential(retries, retryDelay, backoff).withJitter(0);
        // Left to itself, the HTTP policy backs off from a server that refuses without naming a time.
        return (url != null || proxy.url != null) && backoff == null
                ? retry
                : retry.withThrottledRetries(THROTTLED_RETRIES);
    }

    private static void add(List<String> arguments, boolean isSet, String argument) {
        if (isSet) {
            arguments.add(argument);
        }
    }
}
