package tenon;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes results as Tenon's events. */
final class Report implements AutoCloseable {
    private final PrintStream file;
    private final Path project;
    private final List<Path> sourceFolders;
    private final Map<String, String> paths = new HashMap<>();
    Runnable onFailure = () -> {};
    int results;
    boolean failed;

    /** Tests are named by their paths from {@code project}, where one of the folders has their file. */
    Report(Path events, Path project, List<Path> sourceFolders) throws IOException {
        this.project = project;
        this.file = new PrintStream(new FileOutputStream(events.toFile()), true, StandardCharsets.UTF_8);
        this.sourceFolders = sourceFolders;
    }

    synchronized void start(TestId test) {
        file.println("{\"event\": \"start\", " + identity(test) + "}");
    }

    void result(TestId test, String outcome, Throwable cause) {
        StringWriter trace = new StringWriter();
        if (cause != null) {
            cause.printStackTrace(new PrintWriter(trace));
        }
        result(test, outcome, trace.toString());
    }

    synchronized void result(TestId test, String outcome, String message) {
        String foreign = "\\s+(at (app//)?(org\\.(junit|testng|gradle|apache\\.maven)\\.|java\\.base[/@]|jdk\\.|worker\\.|tenon\\.)|\\.\\.\\. ).*";
        String own = message.lines().filter(line -> !line.matches(foreign)).collect(Collectors.joining("\n"));
        file.println("{\"event\": \"test\", " + identity(test) + ", \"outcome\": \"" + outcome + "\", \"message\": " + quote(own) + "}");
        results++;
        if (outcome.equals("failed")) {
            failed = true;
            onFailure.run();
        }
    }

    /** Without this or {@link #stop}, the run counts as crashed. */
    void end() {
        file.println("{\"event\": \"end\"}");
    }

    void stop() {
        file.println("{\"event\": \"stopped\"}");
    }

    @Override
    public void close() {
        file.close();
    }

    private String identity(TestId test) {
        String stem = test.outerType().replace('.', '/');
        String path = paths.computeIfAbsent(stem, this::fileOf);
        return "\"name\": " + quote(path.isEmpty() ? test.name() : path + "::" + test.name()) + ", \"path\": " + quote(path.isEmpty() ? stem : path);
    }

    private String fileOf(String stem) {
        return sourceFolders.stream()
                .flatMap(folder -> Stream.of(".java", ".kt", ".groovy", ".scala").map(ending -> Path.of(folder.toString(), stem + ending)))
                .filter(Files::isRegularFile)
                .map(path -> project.relativize(path).toString())
                .findFirst().orElse("");
    }

    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char letter : text.toCharArray()) {
            boolean isSpecial = letter < ' ' || letter == '"' || letter == '\\';
            quoted.append(isSpecial ? String.format("\\u%04x", (int) letter) : letter);
        }
        return quoted.append('"').toString();
    }
}
