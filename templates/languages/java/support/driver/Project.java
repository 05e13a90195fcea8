package tenon;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** One way to install, build and test the project in the working folder. */
interface Project {
    /** The product's own class folders, and all that it needs to run. */
    record Product(List<Path> classes, List<Path> classPath) {}

    /** Gives the packages, each as its name and version. */
    List<String> install() throws IOException;

    Optional<Product> compile() throws IOException;

    /** Compiles the tests too. */
    boolean build() throws IOException;

    default boolean lint() throws IOException {
        return build();
    }

    boolean test(Request request) throws Exception;

    /** Runs the project's own shell line, and gives its status. */
    int testWith(String line) throws IOException;

    /** Maven comes first in a project that has both. */
    static String kind() throws IOException {
        if (Files.exists(Path.of("pom.xml"))) {
            Path settings = Path.of(".tenon/project.toml");
            boolean callsMaven = Files.exists(settings) && Files.readString(settings).contains("mvn");
            return !callsMaven && Pom.in(Places.PROJECT).filter(Pom::isPlain).isPresent() ? "plain" : "maven";
        }
        return Gradle.isIn(Places.PROJECT) ? "gradle" : "plain";
    }

    static Project of(String kind) {
        return switch (kind) {
            case "maven" -> new Maven();
            case "gradle" -> new Gradle();
            default -> new Plain();
        };
    }
}
