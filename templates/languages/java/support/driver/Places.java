package tenon;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The folders that the sandbox gives every command. */
final class Places {
    /** The part that is being judged. */
    static final Path PROJECT = Path.of("").toAbsolutePath();
    /** The whole repository. */
    static final Path ROOT = Path.of(System.getenv().getOrDefault("TENON_ROOT", PROJECT.toString()));
    static final Path OUT = named("TENON_OUT");
    static final Path SCRATCH = named("TENON_SCRATCH");
    static final Path CACHE = named("TENON_SHARED");
    static final Path SUPPORT = named("TENON_SUPPORT");
    static final Path HOME = named("HOME");
    static final Path TEMPORARY = named("TMPDIR");
    static final Path JDK = Path.of(System.getProperty("java.home"));

    private Places() {}

    private static Path named(String variable) {
        return Path.of(System.getenv(variable));
    }

    /** The folders that a variable lists, one a line. */
    static List<Path> listed(String variable) {
        return System.getenv().getOrDefault(variable, "").lines().map(line -> PROJECT.resolve(line).normalize()).toList();
    }

    /** The project's folder and those above it in the repository, nearest first. */
    static List<Path> upwards() {
        return Stream.iterate(PROJECT, folder -> folder != null && folder.startsWith(ROOT), Path::getParent).toList();
    }
}
