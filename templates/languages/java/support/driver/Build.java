package tenon;

import java.io.IOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * What Tenon's Maven extension or Gradle script wrote about one run of the tool. Each source set and each suite is a
 * folder with a file of {@link Fields}.
 *
 * <p>A source set has its source {@code folders}, its {@code classes}, the {@code classPath} that it is compiled with, the
 * {@code runtime} class path, and {@code isTest}.
 */
record Build(List<Fields> sourceSets, List<Suite> suites) {
    record Result(TestId test, String outcome, String message) {}

    /**
     * One run of Surefire or of a test task. Its fields are the tests' source {@code folders}, and how their virtual
     * machine was started: {@code workingFolder}, {@code classPath}, {@code options} and {@code variables}.
     */
    record Suite(Fields fields, List<Result> results, boolean isWhole) {}

    static Build read(Path exchange) throws IOException {
        Build build = new Build(new ArrayList<>(), new ArrayList<>());
        for (Path file : Tree.files(exchange)) {
            if (file.endsWith("sources")) {
                build.sourceSets.add(Fields.read(file));
            } else if (file.endsWith("suite")) {
                build.suites.add(readSuite(file.getParent()));
            }
        }
        return build;
    }

    List<Result> results() {
        return suites.stream().flatMap(suite -> suite.results.stream()).toList();
    }

    long failures() {
        return results().stream().filter(result -> result.outcome.equals("failed")).count();
    }

    private static Suite readSuite(Path folder) throws IOException {
        List<Result> results = new ArrayList<>();
        boolean isWhole = true;
        for (Path file : Tree.files(folder)) {
            if (file.endsWith("results")) {
                Files.readAllLines(file).forEach(line -> results.add(gradleResult(line)));
            } else if (file.toString().endsWith(".xml")) {
                Optional<Xml> report = Xml.read(file);
                isWhole &= report.isPresent();
                report.ifPresent(suite -> suite.all("testcase").forEach(test -> results.add(surefireResult(suite, test))));
            }
        }
        return new Suite(Fields.read(folder.resolve("suite")), results, isWhole);
    }

    /** The class, the name, the outcome and the message, each encoded as in a URL, between spaces. */
    private static Result gradleResult(String line) {
        List<String> parts = List.of(line.split(" ", -1)).stream().map(part -> URLDecoder.decode(part, StandardCharsets.UTF_8)).toList();
        return new Result(TestId.reported(parts.get(0), parts.get(1)), parts.get(2), parts.get(3));
    }

    private static Result surefireResult(Xml suite, Xml test) {
        // Some versions give a class's display name here.
        String type = test.element().getAttribute("classname");
        boolean isClass = type.matches("[\\p{javaJavaIdentifierPart}.]+") && (type.contains(".") || !suite.element().getAttribute("name").contains("."));
        TestId id = TestId.reported(isClass ? type : suite.element().getAttribute("name"), test.element().getAttribute("name"));
        for (Xml detail : test.all("*")) {
            if (detail.name().matches("failure|error|skipped")) {
                String message = detail.text().isEmpty() ? detail.element().getAttribute("message") : detail.text();
                return new Result(id, detail.name().equals("skipped") ? "skipped" : "failed", message);
            }
        }
        return new Result(id, "passed", "");
    }
}
