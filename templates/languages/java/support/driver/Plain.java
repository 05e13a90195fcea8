package tenon;

import java.io.File;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A project with a plain pom, or with none. The compiler and JUnit are called directly, since Maven takes seconds to start. */
final class Plain implements Project {
    private static final Path CLASSES = Path.of("target/classes");
    private static final Path TEST_CLASSES = Path.of("target/test-classes");
    private static final Path LIBRARIES = Places.SCRATCH.resolve("libraries");
    /** What Surefire takes for a test class. */
    private static final String TEST_CLASS = "(.*\\.)?(Test[^.$]*|[^.$]*(Test|Tests|TestCase))";

    private final Optional<Pom> pom = Files.exists(Path.of("pom.xml")) ? Pom.in(Places.PROJECT) : Optional.empty();

    @Override
    public List<String> install() throws IOException {
        Fields libraries = PlainLibraries.of(pom);
        libraries.write(LIBRARIES);
        Files.writeString(Places.SCRATCH.resolve("junit"), File.pathSeparator + Javac.joined(libraries.paths("junit")));
        return libraries.paths("test").stream().map(BuildTool::packageOf).toList();
    }

    @Override
    public Optional<Product> compile() throws IOException {
        Product product = new Product(List.of(CLASSES), classPath("runtime", CLASSES));
        return compile("main", CLASSES, classPath("compile"), List.of()) ? Optional.of(product) : Optional.empty();
    }

    @Override
    public boolean build() throws IOException {
        return compileAll(List.of());
    }

    @Override
    public boolean lint() throws IOException {
        return compileAll(List.of("-Xlint:all,-path,-options,-processing", "-Werror"));
    }

    @Override
    public boolean test(Request request) throws Exception {
        if (!build()) {
            Files.writeString(Places.OUT.resolve("build-failed"), "");
            return false;
        }
        List<Path> classPath = classPath("test", TEST_CLASSES, CLASSES);
        List<Path> folders = Stream.of("src/test/java", "src/test", "test", "").map(Places.PROJECT::resolve).toList();
        try (URLClassLoader loader = Steps.loader(classPath); Report report = new Report(Places.OUT.resolve("report.events"), Places.PROJECT, folders)) {
            Thread.currentThread().setContextClassLoader(loader);
            System.setProperty("java.class.path", Javac.joined(classPath));
            System.setProperty("basedir", Places.PROJECT.toString());
            List<Class<?>> classes = new ArrayList<>();
            for (String name : Steps.classNames(List.of(TEST_CLASSES))) {
                if (name.matches(TEST_CLASS)) {
                    classes.add(Class.forName(name, false, loader));
                }
            }
            // Other tests share this virtual machine, so a class must finish and clean up before the run can stop.
            for (List<Class<?>> batch : request.failsFast() ? classes.stream().map(List::<Class<?>>of).toList() : List.of(classes)) {
                if (!report.failed) {
                    Runner.named("PlatformRunner").run(batch, request::wants, report);
                }
            }
            report.end();
            return !report.failed;
        } finally {
            Thread.currentThread().setContextClassLoader(Plain.class.getClassLoader());
        }
    }

    @Override
    public int testWith(String line) throws IOException {
        return new Command().add("sh", "-c", line).aloud().status();
    }

    private static List<Path> classPath(String scope, Path... folders) {
        return Stream.concat(Stream.of(folders), Fields.read(LIBRARIES).paths(scope).stream()).toList();
    }

    private boolean compileAll(List<String> options) throws IOException {
        return compile("main", CLASSES, classPath("compile"), options) && compile("test", TEST_CLASSES, classPath("test", CLASSES), options);
    }

    private boolean compile(String set, Path target, List<Path> classPath, List<String> more) throws IOException {
        Tree.copy(Path.of("src", set, "resources"), Tree.emptied(target), folder -> true);
        List<String> options = new ArrayList<>(more);
        options.addAll(List.of("-g", "-Xlint:-options"));
        // Naming this JDK's own release changes nothing, and slows the compiler.
        pom.map(Pom::compilerOptions).filter(level -> !level.equals(List.of("--release", "" + Runtime.version().feature()))).ifPresent(options::addAll);
        return Javac.compile(sources(set), Stream.concat(Stream.of(target), classPath.stream()).toList(), target, options);
    }

    /** With no pom.xml, the files may be anywhere. */
    private List<Path> sources(String set) throws IOException {
        Stream<Path> found = Tree.files(pom.isPresent() ? Path.of("src", set, "java") : Path.of(".")).stream().map(Path::normalize);
        if (pom.isEmpty()) {
            found = found.filter(path -> !path.toString().matches("(\\.|target/|Snippet\\.java).*"));
            found = found.filter(path -> path.toString().matches("(src/)?test/.*|.*Tests?\\.java") == set.equals("test"));
        }
        return found.filter(path -> path.toString().endsWith(".java") && !path.endsWith("module-info.java")).toList();
    }
}
