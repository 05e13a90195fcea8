package tenon;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Tests a mutant without Maven or Gradle: it runs the tests that the tool ran, in a virtual machine that is started as the
 * tool's was. A failure counts only if the same classes, in the same order, pass in this way without the mutant.
 */
final class Replay {
    private static final Path FOLDER = Places.SCRATCH.resolve("replay");
    /** Has a file for each series of classes that has passed. */
    private static final Path PASSED = FOLDER.resolve("passed");

    private final Recording recording;
    private final Request request;

    Replay(Recording recording, Request request) {
        this.recording = recording;
        this.request = request;
    }

    /** Whether the tests pass, or nothing if the tool has to say. */
    Optional<Boolean> run() throws IOException {
        List<TestId> known = recording.build().results().stream().map(Build.Result::test).toList();
        boolean isListed = !known.isEmpty() && known.stream().noneMatch(test -> test.method().isEmpty());
        Patch.Outcome patched = isListed ? Patch.compile(recording) : Patch.Outcome.NEEDS_TOOL;
        if (!isListed) {
            recording.noteFailure();
        }
        if (patched == Patch.Outcome.DOES_NOT_COMPILE) {
            Files.writeString(Places.OUT.resolve("build-failed"), "");
            return Optional.of(false);
        }
        Optional<Boolean> passed = patched == Patch.Outcome.COMPILED ? runSuites() : Optional.empty();
        if (passed.isEmpty()) {
            Tree.files(Places.OUT).stream().filter(file -> file.toString().endsWith(".events")).forEach(file -> file.toFile().delete());
        }
        return passed;
    }

    private Optional<Boolean> runSuites() throws IOException {
        List<Path> changed = recording.changed();
        List<Build.Suite> suites = new ArrayList<>(recording.build().suites());
        suites.sort(Comparator.comparing(suite -> suite.results().stream().noneMatch(result -> isNamedAfter(result.test(), changed))));
        for (int index = 0; index < suites.size(); index++) {
            List<String> classes = classesOf(suites.get(index), changed);
            if (classes.isEmpty()) {
                continue;
            }
            Fields suite = suites.get(index).fields();
            int passed = fork(suite, classes, true, Places.OUT.resolve("replay-%04d.events".formatted(index)));
            if (passed < classes.size()) {
                List<String> series = classes.subList(0, passed + 1);
                if (Files.exists(proofOf(suite, series)) || !changed.isEmpty() && fork(suite, series, false, FOLDER.resolve("control")) == series.size()) {
                    return Optional.of(false);
                }
                recording.noteFailure();
                return Optional.empty();
            }
        }
        return Optional.of(true);
    }

    /** Such a test is the likeliest to catch a mutant, so it runs first. */
    private static boolean isNamedAfter(TestId test, List<Path> files) {
        return files.stream().anyMatch(file -> test.simpleType().contains(file.getFileName().toString().replace(".java", "")));
    }

    /** For each class with tests to run, a line in the form that {@link Fork} reads. */
    private List<String> classesOf(Build.Suite suite, List<Path> changed) {
        Map<String, List<String>> classes = new LinkedHashMap<>();
        suite.results().stream().filter(result -> !result.outcome().equals("skipped")).map(Build.Result::test).filter(request::wants)
                .sorted(Comparator.comparing((TestId test) -> !isNamedAfter(test, changed)).thenComparing(TestId::type).thenComparing(TestId::method))
                .forEach(test -> classes.computeIfAbsent(test.outerType(), type -> new ArrayList<>()).add(test.type() + "#" + test.method()));
        return classes.values().stream().map(tests -> String.join("\t", tests.stream().distinct().toList())).toList();
    }

    private static Path proofOf(Fields suite, List<String> series) {
        return PASSED.resolve(Tree.key(List.of(suite.text("workingFolder"), suite.text("options"), series)));
    }

    /** Gives how many of the classes passed before one failed, or the virtual machine died. */
    private int fork(Fields suite, List<String> classes, boolean isPatched, Path events) throws IOException {
        List<Path> classPath = new ArrayList<>(isPatched ? List.of(Patch.CLASSES) : List.of());
        classPath.addAll(recording.kept(suite.paths("classPath")));
        String runner = suite.text("runner");
        Path compiled = FOLDER.resolve(runner + "-" + Tree.key(suite.text("classPath")));
        if (runner.isEmpty() || !Files.exists(compiled.resolve("tenon/" + runner + ".class")) && !compileRunner(runner, classPath, compiled)) {
            return 0;
        }
        classPath.addAll(List.of(compiled, Places.SCRATCH.resolve("driver")));
        Path plan = FOLDER.resolve("plan");
        Path progress = Files.writeString(FOLDER.resolve("progress"), "");
        new Fields().with("runner", runner).with("classes", classes).with("folders", suite.text("folders"))
                .with("events", events).with("progress", progress).with("project", Places.PROJECT).write(plan);

        Command java = new Command().add(Places.JDK.resolve("bin/java"), "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Djava.io.tmpdir=" + Places.TEMPORARY);
        java.add(suite.list("options").stream().filter(option -> !option.matches("-javaagent:.*jacoco.*|-Djava\\.io\\.tmpdir=.*")).toList());
        suite.list("variables").stream().map(line -> line.split("=", 2)).filter(pair -> pair.length == 2).forEach(pair -> java.set(pair[0], pair[1]));
        // A class path can be longer than an argument may be.
        Path arguments = Files.writeString(FOLDER.resolve("arguments"), "-cp \"" + Javac.joined(classPath).replace("\\", "\\\\").replace("\"", "\\\"") + "\"");
        java.add("@" + arguments, Fork.class.getName(), plan).in(Files.createDirectories(Path.of(suite.text("workingFolder")))).aloud();

        int passed = (int) Files.size(progress);
        Files.createDirectories(PASSED);
        for (int count = 1; count <= passed; count++) {
            Files.writeString(proofOf(suite, classes.subList(0, count)), "");
        }
        return passed;
    }

    static boolean compileRunner(String name, List<Path> libraries, Path target) throws IOException {
        List<Path> classPath = Stream.concat(Stream.of(Places.SCRATCH.resolve("driver")), libraries.stream()).toList();
        return Javac.compileQuietly(List.of(Places.SUPPORT.resolve("runners/" + name + ".java")), classPath, target, List.of("-proc:none"));
    }
}
