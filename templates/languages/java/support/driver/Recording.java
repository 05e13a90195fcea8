package tenon;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The tool's last recorded run in this workspace, with a copy of the sources that it read and the classes that it made. */
final class Recording {
    private static final Path FOLDER = Places.SCRATCH.resolve("recording");
    private static final Path STATE = FOLDER.resolve("state");

    /** The digests of the build's files as they are now, before any test has run. */
    private final Map<String, String> files;
    private final Fields state = Fields.read(STATE);
    private Build build;
    private boolean hasMisled;

    Recording(Path top) throws IOException {
        files = Tree.digests(top);
    }

    Build build() throws IOException {
        if (build == null) {
            build = Build.read(FOLDER.resolve("build"));
        }
        return build;
    }

    /** Where a file of the project is as it was recorded. What lies elsewhere never changes. */
    Path kept(Path path) {
        return path.startsWith(Places.ROOT) ? FOLDER.resolve("files").resolve(Places.ROOT.relativize(path)) : path;
    }

    List<Path> kept(List<Path> paths) {
        return paths.stream().map(this::kept).toList();
    }

    /** Whether nothing has changed since but the text of Java files that the build compiles. */
    boolean fits() throws IOException {
        if (!state.text("shape").equals(shape())) {
            return false;
        }
        for (Path file : changed()) {
            if (sourceSetOf(file).isEmpty()) {
                return false;
            }
        }
        return true;
    }

    boolean exists() {
        return !state.text("shape").isEmpty();
    }

    /** Whether it fits, and ran the tests that are asked for. */
    boolean serves(Request request) throws IOException {
        return fits() && (request.tests().isEmpty() ? state.is("isWhole") : request.isAmong(build().results().stream().map(Build.Result::test).toList()));
    }

    private String shape() {
        return Tree.key(files.keySet() + System.getenv("TENON_MEMBERS"));
    }

    List<Path> changed() {
        List<String> before = state.list("digests");
        List<Path> changed = new ArrayList<>();
        int index = 0;
        for (Map.Entry<String, String> file : files.entrySet()) {
            if (!file.getValue().equals(before.get(index++))) {
                changed.add(Path.of(file.getKey()));
            }
        }
        return changed;
    }

    Optional<Fields> sourceSetOf(Path file) throws IOException {
        Stream<Fields> sets = file.toString().endsWith(".java") ? build().sourceSets().stream() : Stream.empty();
        return sets.filter(set -> set.paths("folders").stream().anyMatch(file::startsWith)).findFirst();
    }

    /** Call when a test fails on the recorded code. If that code was itself a mutant, another recording will do better. */
    void noteFailure() throws IOException {
        hasMisled = build().failures() > 0;
    }

    boolean hasMisled() {
        return hasMisled;
    }

    /** Keeps a run, unless the last serves as well and is of code that is less broken. */
    void keep(Build next, Request request) throws IOException {
        if (serves(request) && next.failures() > build().failures()) {
            return;
        }
        Tree.copy(BuildTool.EXCHANGE, Tree.emptied(FOLDER).resolve("build"), folder -> true);
        List<Path> used = new ArrayList<>();
        next.sourceSets().forEach(set -> Stream.of("folders", "classes", "classPath").forEach(field -> used.addAll(set.paths(field))));
        next.suites().forEach(suite -> used.addAll(suite.fields().paths("classPath")));
        for (Path path : used.stream().distinct().filter(path -> path.startsWith(Places.ROOT)).toList()) {
            Tree.copy(path, kept(path), folder -> true);
        }
        new Fields().with("shape", shape()).with("isWhole", request.tests().isEmpty()).with("digests", files.values()).write(STATE);
    }
}
