package tenon;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Another program to run. */
final class Command {
    final List<String> words = new ArrayList<>();
    final Map<String, String> variables = new HashMap<>();
    private Path folder = Places.PROJECT;

    record Ran(int status, String output) {
        boolean ok() {
            return status == 0;
        }

        boolean says(String pattern) {
            return Pattern.compile(pattern).matcher(output).find();
        }
    }

    /** The real path of a program on the PATH. */
    static Optional<Path> find(String name) throws IOException {
        Stream<Path> places = Stream.of(System.getenv("PATH").split(File.pathSeparator)).map(folder -> Path.of(folder, name));
        Optional<Path> found = places.filter(Files::isExecutable).findFirst();
        return found.isPresent() ? Optional.of(found.get().toRealPath()) : found;
    }

    /** Adds words, and lists of words. */
    Command add(Object... more) {
        for (Object item : more) {
            (item instanceof Collection<?> many ? many : List.of(item)).forEach(word -> words.add(word.toString()));
        }
        return this;
    }

    Command set(String variable, Object value) {
        variables.put(variable, value.toString());
        return this;
    }

    Command in(Path place) {
        folder = place;
        return this;
    }

    /** A shell script that runs this, with its own arguments at the end. */
    String script() {
        Stream<String> settings = variables.entrySet().stream().map(entry -> entry.getKey() + "=" + entry.getValue());
        Stream<String> quoted = Stream.concat(settings, words.stream()).map(word -> "'" + word.replace("'", "'\\''") + "'");
        return "#!/bin/sh\nexec env " + quoted.collect(Collectors.joining(" ")) + " \"$@\"\n";
    }

    Ran quietly() throws IOException {
        return run(false);
    }

    /** Passes on what it prints as that comes, so that a timeout does not lose it. */
    Ran aloud() throws IOException {
        return run(true);
    }

    private Ran run(boolean isAloud) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(words).directory(folder.toFile()).redirectErrorStream(true);
        builder.environment().putAll(variables);
        Process process = builder.start();
        process.getOutputStream().close();
        StringBuilder tail = new StringBuilder();
        try (BufferedReader lines = process.inputReader()) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (isAloud) {
                    System.out.println(line);
                }
                tail.append(line).append('\n');
                if (tail.length() > 2_000_000) {
                    tail.delete(0, 1_000_000);
                }
            }
        }
        return new Ran(process.onExit().join().exitValue(), tail.toString());
    }
}
