package tenon;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Compiles the project in the working folder to where Maven would. */
final class Build {
    static final Path CLASSES = Path.of("target/classes");
    static final Path TEST_CLASSES = Path.of("target/test-classes");

    private final List<String> jars = Files.readAllLines(Path.of(System.getenv("TENON_SCRATCH"), "runner/jars"));
    private final String pom = Files.exists(Path.of("pom.xml")) ? new String(Files.readAllBytes(Path.of("pom.xml")), StandardCharsets.UTF_8) : null;

    Build() throws IOException {}

    /** The text of an element of pom.xml. */
    String setting(String element, String usual) {
        Matcher found = Pattern.compile("<" + element + ">(?:\\$\\{(?:project\\.)?basedir}/)?([^<$]+)<").matcher(pom == null ? "" : pom);
        return found.find() ? found.group(1).trim() : usual;
    }

    boolean product(String... options) throws IOException {
        return compile(sources(false), Path.of("src/main/resources"), CLASSES, options);
    }

    boolean all(String... options) throws IOException {
        return product(options) && compile(sources(true), Path.of("src/test/resources"), TEST_CLASSES, options);
    }

    /** With no pom.xml, the files may be anywhere. */
    private List<Path> sources(boolean tests) throws IOException {
        String folder = tests ? setting("testSourceDirectory", "src/test/java") : setting("sourceDirectory", "src/main/java");
        Stream<Path> found = under(Path.of(pom == null ? "." : folder)).stream().map(Path::normalize);
        if (pom == null) {
            found = found.filter(path -> !path.toString().matches("(\\.|target/|Snippet\\.java).*"));
            found = found.filter(path -> path.toString().matches("(src/)?test/.*|.*Tests?\\.java") == tests);
        }
        return found.filter(path -> path.toString().endsWith(".java") && !path.endsWith("module-info.java")).toList();
    }

    private boolean compile(List<Path> sources, Path resources, Path target, String... more) throws IOException {
        for (Path stale : under(target)) {
            Files.delete(stale);
        }
        Files.createDirectories(target);
        for (Path resource : under(resources)) {
            Path copy = target.resolve(resources.relativize(resource));
            Files.createDirectories(copy.getParent());
            Files.copy(resource, copy, StandardCopyOption.REPLACE_EXISTING);
        }
        if (sources.isEmpty()) {
            return true;
        }
        List<String> options = new ArrayList<>(List.of("-g", "-parameters", "-d", target.toString(), "-cp", classPath()));
        options.addAll(List.of(more));
        String release = setting("maven.compiler.release", "");
        if (release.matches("[0-9]+") && Integer.parseInt(release) != Runtime.version().feature()) {
            options.addAll(List.of("--release", release));
        }
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
            PrintWriter errors = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
            return compiler.getTask(errors, files, null, options, null, files.getJavaFileObjectsFromPaths(sources)).call();
        } catch (IllegalArgumentException refused) {
            System.err.println(refused.getMessage());
            return false;
        }
    }

    String classPath() {
        return String.join(File.pathSeparator, Stream.concat(Stream.of(TEST_CLASSES.toString(), CLASSES.toString()), jars.stream()).toList());
    }

    /** Loads the project and its libraries afresh. Only JUnit is shared with earlier runs. */
    URLClassLoader loader() throws IOException {
        List<URL> places = new ArrayList<>();
        for (String place : classPath().split(File.pathSeparator)) {
            places.add(Path.of(place).toUri().toURL());
        }
        return new URLClassLoader(places.toArray(URL[]::new), Build.class.getClassLoader());
    }

    static List<String> classNames() throws IOException {
        Stream<String> paths = under(CLASSES).stream().map(path -> CLASSES.relativize(path).toString());
        return paths.filter(path -> path.endsWith(".class")).map(path -> path.replaceAll("\\.class$", "").replace(File.separatorChar, '.')).toList();
    }

    private static List<Path> under(Path folder) throws IOException {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(Files::isRegularFile).sorted().toList();
        }
    }
}
