package dev.headway.cli;

import dev.headway.cli.joblog.History;
import dev.headway.cli.process.Launcher;
import dev.headway.cli.text.Problem;
import dev.headway.cli.text.Units;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** Refuses flags that are out of range, or make no sense together. */
final class OptionChecks {
    private OptionChecks() {}

    static void check(Options options) {
        checkJobTemplate(options);
        checkHttp(options);
        checkRetries(options);
        require(options.jobs == null || options.jobs >= 1, "--jobs must be at least 1, but was " + options.jobs);
        require(
                options.jobsPerKey == null || options.jobsPerKey >= 1,
                "--jobs-per-key must be at least 1, but was " + options.jobsPerKey);
        require(options.retries >= 0, "--retries must be at least 0, but was " + options.retries);
        require(
                options.timeout == null || !options.timeout.isZero(),
                "--timeout must be at least 1ms; leave it out for none");
        require(options.jobsPerKey == null || options.hasKeys(), "--jobs-per-key needs --key or --key-column");
        require(options.ratesPerKey.isEmpty() || options.hasKeys(), "--rate-per-key needs --key or --key-column");
        require(!options.resume || options.jobLog != null, "--resume needs --joblog");
        require(!options.resumeAll || options.jobLog != null, "--resume-all needs --joblog");
        require(
                options.haltAfter == null || !options.failFast,
                "--halt-after lets running jobs finish and --fail-fast cancels them: choose one");
        require(options.redis == null || options.name != null, "--redis needs --name");
        require(
                options.name == null || (options.redis != null && !options.redis.isEmpty()),
                "--name needs --redis or " + Launcher.REDIS_VARIABLE);
        require(options.lease == null || options.name != null, "--lease needs --redis and --name");
        require(options.lease == null || options.lease.toSeconds() >= 1, "--lease must be at least 1s");
        require(
                options.name == null
                        || options.jobs != null
                        || options.jobsPerKey != null
                        || !options.rates.isEmpty()
                        || !options.ratesPerKey.isEmpty(),
                "--name needs a limit to share: --jobs, --rate, --jobs-per-key or --rate-per-key");
        if (options.timeline != null) {
            requireWritableSvg(options.timeline.toAbsolutePath());
        }
    }

    private static void checkJobTemplate(Options options) {
        require(!(options.csv && options.jsonl), "choose one of --csv and --jsonl");
        require(
                !(options.csv || options.jsonl || options.template || options.wholeLine != null)
                        || !options.words.isEmpty()
                        || options.url != null,
                "--csv, --jsonl, --template and -I need a command after --, or --url");
        require(!options.nulSeparated || !(options.csv || options.jsonl), "-0 does not go with --csv or --jsonl");
        require(
                options.csv || (options.separator == null && !options.noHeader),
                "--separator and --no-header need --csv");
        require(
                options.separator == null || options.separator.matches("[^\"\r\n\\x{10000}-\\x{10ffff}]|tab|\\\\t"),
                "--separator must be one character other than a quote, or tab");
        require(options.keyColumn == null || options.csv || options.jsonl, "--key-column needs --csv or --jsonl");
        require(options.keyColumn == null || options.keys == null, "choose one of --key and --key-column");
        require(options.wholeLine == null || !options.wholeLine.isEmpty(), "-I needs some text");
        require(
                options.shell == null || options.words.isEmpty(),
                "--shell is for lines that are commands: the command after -- runs without a shell");
        require(
                options.download == null || (options.words.isEmpty() && options.shell == null),
                "--download runs no command");
    }

    private static void checkHttp(Options options) {
        require(options.url == null || (options.words.isEmpty() && options.shell == null), "--url runs no command");
        require(
                !options.usesHttp() || (options.throttleExit == null && options.retryOnExit == null),
                "requests and downloads have no exit status for --throttle-exit or --retry-on-exit");
        require(options.headerArguments.isEmpty() || options.usesHttp(), "-H needs --url, --download or --proxy-for");
        require(
                !options.headerArguments.contains("@-") || !options.readsStandardInput(),
                "-H @- reads standard input, so name the list with -a");
        require(
                (options.url != null && options.download == null)
                        || (options.method == null && !options.json && options.body == null && !options.resend),
                "-X, --json, --body and --resend need --url, and do not go with --download");
        require(
                options.method == null || options.method.matches("(?i)(?!connect$)[a-z][a-z_-]*"),
                "-X needs a method such as POST or PUT");
        require(!options.json || options.body == null, "choose one of --json and --body");
        require(
                !options.json || options.jsonl || (options.csv && !options.noHeader),
                "--json needs --jsonl, or --csv with a header");
        require(!options.resend || options.keep() != History.Keep.NOTHING, "--resend needs --resume or --retry-failed");
        require(
                options.download != null
                        || (options.output == null && !options.urlFolders && !options.contentDisposition),
                "-o, --url-folders and --content-disposition need --download");
        require(options.output == null || !options.urlFolders, "choose one of -o and --url-folders");
        require(
                !sendsNothingOfItsRows(options),
                "the requests would hold nothing of their rows: add --json, or a placeholder such as {name}");
    }

    private static boolean sendsNothingOfItsRows(Options options) {
        return (options.csv || options.jsonl)
                && options.url != null
                && options.download == null
                && options.wholeLine == null
                && !options.json
                && options.templates().stream().noneMatch(text -> text.contains("{"));
    }

    private static void checkRetries(Options options) {
        require(
                options.throttleExit == null || (options.throttleExit >= 1 && options.throttleExit <= 255),
                "--throttle-exit must be from 1 to 255, but was " + options.throttleExit);
        require(options.retryOnExit == null || options.retries > 0, "--retry-on-exit needs --retries");
        if (options.backoff != null) {
            require(
                    options.retries > 0 || options.throttleExit != null || options.usesHttp(),
                    "--backoff needs --retries");
            require(!options.retryDelay.isZero(), "--backoff cannot double a --retry-delay of 0");
            require(
                    options.backoff.compareTo(options.retryDelay) >= 0,
                    "--backoff must be at least --retry-delay, which is " + Units.format(options.retryDelay));
        }
    }

    // The picture is written last: a mistake should show now, and a slip should not overwrite the list.
    private static void requireWritableSvg(Path file) {
        require(file.toString().toLowerCase(Locale.ROOT).endsWith(".svg"), "--timeline must name a .svg file");
        Path folder = file.resolveSibling("");
        require(
                Files.exists(file)
                        ? Files.isWritable(file) && !Files.isDirectory(file)
                        : Files.isDirectory(folder) && Files.isWritable(folder),
                "cannot write the timeline " + file + ": no such folder, or no permission");
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new Problem(otherwise);
        }
    }
}
