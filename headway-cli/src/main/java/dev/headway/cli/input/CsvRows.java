package dev.headway.cli.input;

import static java.util.stream.Collectors.toSet;

import dev.headway.cli.text.Problem;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.jspecify.annotations.Nullable;

/** The rows of a CSV file, each as soon as it has arrived. */
public final class CsvRows implements Input {
    private static final int LINES_SEARCHED = 25;

    private final Lines lines;
    private final ReferencedColumns referenced;
    private final boolean hasHeader;
    private final List<Character> separators;
    private final List<String> top = new ArrayList<>();
    private @Nullable Table table;

    public CsvRows(Lines lines, ReferencedColumns referenced, @Nullable Character separator, boolean hasHeader) {
        this.lines = lines;
        this.referenced = referenced;
        this.hasHeader = hasHeader;
        this.separators = separator == null ? Layout.SEPARATORS : List.of(separator);
    }

    @Override
    public @Nullable Line next() {
        if (table == null) {
            table = new Table(findLayout());
        }
        return table.next();
    }

    @Override
    public long linesLeft() {
        return lines.linesLeft();
    }

    private Layout findLayout() {
        Set<String> names = headerNames(referenced.likely());
        for (Line line; top.size() < LINES_SEARCHED && (line = lines.nextEvenIfBlank()) != null; ) {
            top.add(line.text());
            // A header with all the names settles it, and a pipe need not fill the rest of the search.
            if (Layout.byNames(Layout.all(List.of(line.text()), separators), names)
                    .filter(layout -> layout.count(names) == names.size())
                    .isPresent()) {
                break;
            }
        }
        List<Layout> layouts = Layout.all(top, separators);
        if (layouts.isEmpty()) {
            // Read in any way, so that the parser comes to the first row or names its fault.
            return new Layout(separators.get(0), 0, List.of(List.of("")));
        }
        Optional<Layout> named = Layout.byNames(layouts, headerNames(referenced.all()));
        named.filter(header -> layouts.stream().anyMatch(header::couldContinue))
                .ifPresent(header -> referenced.warn("line " + (header.start() + 1) + " of " + lines.name()
                        + " is taken as the header, and the rows above it are no jobs"));
        return named.orElseGet(() -> Layout.byShape(layouts, hasHeader, lines.name()));
    }

    private Set<String> headerNames(Set<String> names) {
        return names.stream()
                .filter(name -> hasHeader && !Columns.isNumber(name))
                .map(ReferencedColumns::folded)
                .collect(toSet());
    }

    private final class Table {
        private final Layout layout;
        private final LineSource source;
        private final Iterator<CSVRecord> records;
        private @Nullable Columns columns;
        private List<String> first = List.of();
        private long firstLine;
        private long rowLine;
        private long jobs;

        Table(Layout layout) {
            this.layout = layout;
            source = new LineSource(layout);
            try {
                records = CSVParser.parse(source, layout.format()).iterator();
            } catch (IOException e) {
                throw new Problem("cannot read " + lines.name(), e);
            }
        }

        @Nullable
        Line next() {
            for (List<String> row = nextRow(); row != null; row = nextRow()) {
                if (columns == null) {
                    columns = begin(row);
                }
                // The header comes again in files that were joined. In one column, that may as well be a value.
                boolean isHeader = hasHeader && (rowLine == firstLine || (width() > 1 && row.equals(first)));
                if (!isHeader) {
                    return columns.line(rowLine, ++jobs, fitted(row));
                }
            }
            return null;
        }

        private Columns begin(List<String> row) {
            first = row;
            firstLine = rowLine;
            List<String> names = hasHeader
                    ? withoutEmptyEnd(row, 0).stream().map(String::strip).toList()
                    : List.of();
            Columns found = new Columns(names, row.size(), referenced, (hasHeader ? "the header in " : "") + where());
            if (hasHeader && !referenced.usesEveryName() && !found.anyIsUsedByName()) {
                referenced.warn(where()
                        + " is taken as the header, and the jobs begin below it; --no-header makes every row a job");
            }
            return found;
        }

        private List<String> fitted(List<String> row) {
            List<String> cells = withoutEmptyEnd(row, width());
            if (cells.size() < width() || cells.size() > first.size()) {
                throw new Problem(where() + " has " + cells.size() + (cells.size() == 1 ? " cell" : " cells")
                        + ", but line " + firstLine + " has " + width()
                        + (cells.size() > width()
                                ? ": put a value that holds '" + layout.separator() + "' in double quotes"
                                : ""));
            }
            return cells;
        }

        private int width() {
            return hasHeader ? withoutEmptyEnd(first, 0).size() : first.size();
        }

        private @Nullable List<String> nextRow() {
            try {
                while (true) {
                    rowLine = source.beginRow();
                    if (!records.hasNext()) {
                        return null;
                    }
                    List<String> row = records.next().toList();
                    if (!Layout.isEmpty(row)) {
                        return row;
                    }
                }
            } catch (UncheckedIOException e) {
                throw new Problem(
                        where()
                                + " has a quote that is not closed, or text after a closing one: within quotes, write \" as \"\"");
            }
        }

        private String where() {
            return "line " + rowLine + " of " + lines.name();
        }
    }

    private static List<String> withoutEmptyEnd(List<String> row, int least) {
        int size = row.size();
        while (size > least && row.get(size - 1).isBlank()) {
            size--;
        }
        return row.subList(0, size);
    }

    /** Gives the parser one line at a time and only on demand, so that we know the line on which each row begins. */
    private final class LineSource extends Reader {
        private final UnaryOperator<String> quoter;
        private long linesFed;
        private long charsInRow;
        private CharBuffer rest = CharBuffer.allocate(0);

        LineSource(Layout layout) {
            linesFed = layout.start();
            quoter = TabCells.quoterFor(layout.separator());
        }

        long beginRow() {
            charsInRow = 0;
            return linesFed + 1;
        }

        @Override
        public int read(char[] chars, int offset, int length) throws IOException {
            if (!rest.hasRemaining()) {
                String line = linesFed < top.size() ? top.get((int) linesFed) : textOf(lines.nextEvenIfBlank());
                if (line == null) {
                    return -1;
                }
                linesFed++;
                charsInRow += line.length() + 1;
                if (charsInRow > Lines.LONGEST_RECORD + 1) {
                    throw new IOException("the row does not end");
                }
                rest = CharBuffer.wrap(quoter.apply(line) + "\n");
            }
            int count = Math.min(length, rest.remaining());
            rest.get(chars, offset, count);
            return count;
        }

        @Override
        public void close() {}

        private static @Nullable String textOf(@Nullable Line line) {
            return line == null ? null : line.text();
        }
    }
}
