package tenon;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Compiles the files that changed since a recording, and only where that is shown to equal the tool's own build: the same
 * options must turn the recorded text into the recorded bytes, and no other class may need compiling again.
 */
final class Patch {
    static final Path CLASSES = Places.SCRATCH.resolve("patch");
    private static final Path TRIAL = Places.SCRATCH.resolve("patch-trial");
    /** The options that were found for some recorded files, which stay right while the server runs. */
    private static final Map<String, Optional<List<String>>> OPTIONS = new LinkedHashMap<>();

    enum Outcome { COMPILED, DOES_NOT_COMPILE, NEEDS_TOOL }

    private final Recording recording;
    private final Fields sourceSet;
    private final List<Path> files = new ArrayList<>();
    private final List<Path> classPath = new ArrayList<>();

    private Patch(Recording recording, Fields sourceSet) {
        this.recording = recording;
        this.sourceSet = sourceSet;
        classPath.addAll(recording.kept(sourceSet.paths("classes")));
        classPath.addAll(recording.kept(sourceSet.paths("classPath")));
    }

    static Outcome compile(Recording recording) throws IOException {
        Map<Fields, Patch> patches = new LinkedHashMap<>();
        for (Path file : recording.changed()) {
            patches.computeIfAbsent(recording.sourceSetOf(file).orElseThrow(), set -> new Patch(recording, set)).files.add(file);
        }
        Tree.emptied(CLASSES);
        for (Patch patch : patches.values()) {
            Outcome outcome = patch.compile();
            if (outcome != Outcome.COMPILED) {
                // With several, one may need what another has added.
                return patches.size() > 1 ? Outcome.NEEDS_TOOL : outcome;
            }
        }
        return Outcome.COMPILED;
    }

    private Outcome compile() throws IOException {
        StringBuilder key = new StringBuilder();
        for (Path file : files) {
            key.append(file).append(Tree.digest(recording.kept(file)));
        }
        if (!OPTIONS.containsKey(key.toString())) {
            OPTIONS.put(key.toString(), findOptions());
        }
        Optional<List<String>> options = OPTIONS.get(key.toString());
        if (options.isEmpty()) {
            return Outcome.NEEDS_TOOL;
        }
        if (!Javac.compile(files, classPath, Tree.emptied(TRIAL), options.get())) {
            return Outcome.DOES_NOT_COMPILE;
        }
        for (Path made : madeClasses()) {
            Optional<Path> recorded = recorded(made);
            if (recorded.isEmpty() || !Outline.of(made).equals(Outline.of(recorded.get()))) {
                return Outcome.NEEDS_TOOL;
            }
        }
        Tree.copy(TRIAL, CLASSES, folder -> true);
        return Outcome.COMPILED;
    }

    private Optional<List<String>> findOptions() throws IOException {
        String level = recordedLevel();
        for (String processing : List.of("-proc:none", "-implicit:none")) {
            for (List<String> target : List.of(List.of("--release", level), List.of("-source", level, "-target", level))) {
                for (List<String> debug : List.of(List.of("-g"), List.of("-g", "-parameters"))) {
                    List<String> options = new ArrayList<>(List.of(processing, "-nowarn", "-Xlint:-options"));
                    options.addAll(target);
                    options.addAll(debug);
                    if (Javac.compileQuietly(recording.kept(files), classPath, Tree.emptied(TRIAL), options) && equalsRecording()) {
                        return Optional.of(options);
                    }
                }
            }
        }
        return Optional.empty();
    }

    /** The version of Java that the tool compiled the first file for. */
    private String recordedLevel() throws IOException {
        String name = files.get(0).getFileName().toString().replaceFirst("java$", "class");
        for (Path folder : recording.kept(sourceSet.paths("classes"))) {
            for (Path file : Tree.files(folder)) {
                if (file.endsWith(name)) {
                    return String.valueOf(Files.readAllBytes(file)[7] - 44);
                }
            }
        }
        return String.valueOf(Runtime.version().feature());
    }

    private boolean equalsRecording() throws IOException {
        for (Path made : madeClasses()) {
            Optional<Path> recorded = recorded(made);
            if (recorded.isEmpty() || Files.mismatch(made, recorded.get()) >= 0) {
                return false;
            }
        }
        return true;
    }

    private static List<Path> madeClasses() throws IOException {
        return Tree.files(TRIAL).stream().filter(file -> file.toString().endsWith(".class")).toList();
    }

    private Optional<Path> recorded(Path made) {
        return recording.kept(sourceSet.paths("classes")).stream().map(folder -> folder.resolve(TRIAL.relativize(made))).filter(Files::exists).findFirst();
    }
}
