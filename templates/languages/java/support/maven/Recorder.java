package tenon.maven;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apache.maven.artifact.DependencyResolutionRequiredException;
import org.apache.maven.execution.MojoExecutionEvent;
import org.apache.maven.execution.MojoExecutionListener;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.project.MavenProject;

/** During the build: notes what each module compiles, how Surefire starts its tests, and their reports. */
public final class Recorder implements MojoExecutionListener {
    private static final Pattern ARGUMENT = Pattern.compile("(?:[^\\s\"']+|\"[^\"]*\"|'[^']*')+");
    private static final Pattern LATE_PROPERTY = Pattern.compile("@\\{([^}]+)}");

    /** Surefire's runs that have not succeeded yet. */
    private static final Map<MavenProject, MojoExecutionEvent> RUNNING = new ConcurrentHashMap<>();

    private final Set<MavenProject> begun = ConcurrentHashMap.newKeySet();

    @Override
    public void beforeMojoExecution(MojoExecutionEvent event) throws MojoExecutionException {
        try {
            if (begun.add(event.getProject())) {
                removeClasses(event.getProject());
            }
            if (is(event, "maven-surefire-plugin", "test")) {
                reports(event).forEach(File::delete);
                RUNNING.put(event.getProject(), event);
                if (Exchange.is("isFetch")) {
                    addProbe(event.getProject());
                }
            }
        } catch (IOException cause) {
            throw new MojoExecutionException("Tenon could not prepare the build.", cause);
        }
    }

    @Override
    public void afterMojoExecutionSuccess(MojoExecutionEvent event) throws MojoExecutionException {
        MavenProject project = event.getProject();
        try {
            if (is(event, "maven-compiler-plugin", "compile")) {
                Exchange.write("sources", Map.of("folders", project.getCompileSourceRoots(), "classes", List.of(project.getBuild().getOutputDirectory()),
                        "classPath", project.getCompileClasspathElements(), "runtime", project.getRuntimeClasspathElements()));
            } else if (is(event, "maven-compiler-plugin", "testCompile")) {
                Exchange.write("sources", Map.of("folders", project.getTestCompileSourceRoots(), "classes", List.of(project.getBuild().getTestOutputDirectory()),
                        "classPath", project.getTestClasspathElements(), "runtime", project.getTestClasspathElements(), "isTest", List.of(true)));
            } else if (is(event, "maven-surefire-plugin", "test")) {
                recordSuite(RUNNING.remove(project));
            }
        } catch (IOException | DependencyResolutionRequiredException cause) {
            throw new MojoExecutionException("Tenon could not record the build.", cause);
        }
    }

    /** Maven does not call this for failing tests, so {@link #recordFailedSuites} does the work. */
    @Override
    public void afterExecutionFailure(MojoExecutionEvent event) {}

    static void recordFailedSuites() throws IOException, DependencyResolutionRequiredException {
        for (MojoExecutionEvent event : RUNNING.values()) {
            recordSuite(event);
        }
    }

    private static boolean is(MojoExecutionEvent event, String plugin, String goal) {
        return event.getExecution().getArtifactId().equals(plugin) && event.getExecution().getGoal().equals(goal);
    }

    /** Maven goes by files' times and keeps what was deleted, so classes of other code could stay. */
    private static void removeClasses(MavenProject project) throws IOException {
        for (String folder : List.of(project.getBuild().getOutputDirectory(), project.getBuild().getTestOutputDirectory())) {
            if (!Exchange.is("isOwnLine") && Path.of(folder).startsWith(project.getBuild().getDirectory()) && Files.exists(Path.of(folder))) {
                try (Stream<Path> paths = Files.walk(Path.of(folder))) {
                    paths.sorted(Comparator.reverseOrder()).forEach(path -> path.toFile().delete());
                }
            }
        }
    }

    private static void addProbe(MavenProject project) throws IOException {
        if (project.getTestCompileSourceRoots().stream().anyMatch(folder -> new File(folder).exists()) || new File(project.getBasedir(), "src/test").exists()) {
            Path classes = Files.createDirectories(Path.of(project.getBuild().getTestOutputDirectory()));
            Path source = Files.writeString(classes.resolve(Planner.PROBE + ".java"), "package tenon; public class " + Planner.PROBE + " {}");
            ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", "-nowarn", "--release", "8", "-d", classes.toString(), source.toString());
        }
    }

    private static List<File> reports(MojoExecutionEvent event) {
        Optional<File[]> files = setting(event, "reportsDirectory", File.class).map(folder -> folder.listFiles((parent, name) -> name.matches("TEST-.*\\.xml")));
        return files.map(List::of).orElse(List.of());
    }

    private static void recordSuite(MojoExecutionEvent event) throws IOException, DependencyResolutionRequiredException {
        MavenProject project = event.getProject();
        List<String> classPath = new ArrayList<>(project.getTestClasspathElements());
        String runner = chooseRunner(event, classPath);
        Path folder = Exchange.write("suite", Map.of("folders", project.getTestCompileSourceRoots(), "classPath", classPath, "runner", List.of(runner),
                "workingFolder", List.of(setting(event, "workingDirectory", File.class).orElse(project.getBasedir())),
                "options", options(event), "variables", pairs(event, "environmentVariables", "")));
        for (File report : reports(event)) {
            Files.copy(report.toPath(), folder.resolve(report.getName()));
        }
    }

    /** Surefire brings the parts of the JUnit Platform that a project lacks, so this adds them to the class path. */
    private static String chooseRunner(MojoExecutionEvent event, List<String> classPath) {
        for (List<String> pair : List.of(List.of("junit-platform-commons", "junit-platform-engine"), List.of("junit-platform-commons", "junit-platform-launcher"),
                List.of("junit-jupiter-api", "junit-jupiter-engine"))) {
            Optional<String> sibling = jar(classPath, pair.get(0)).map(path -> path.replace(pair.get(0), pair.get(1)));
            if (jar(classPath, pair.get(1)).isEmpty()) {
                sibling.filter(path -> new File(path).exists()).ifPresent(classPath::add);
            }
        }
        if (jar(classPath, "junit-platform-launcher").isPresent()) {
            return "PlatformRunner";
        }
        return jar(classPath, "testng").isPresent() ? "TestNgRunner" : "Junit4Runner";
    }

    private static Optional<String> jar(List<String> classPath, String name) {
        return classPath.stream().filter(path -> new File(path).getName().matches(name + "-\\d.*")).findFirst();
    }

    private static List<String> options(MojoExecutionEvent event) {
        MavenProject project = event.getProject();
        List<String> options = new ArrayList<>(List.of(setting(event, "enableAssertions", Boolean.class).orElse(true) ? "-ea" : "-da", "-Dbasedir=" + project.getBasedir()));
        String line = LATE_PROPERTY.matcher(setting(event, "argLine", String.class).orElse(""))
                .replaceAll(property -> Matcher.quoteReplacement(project.getProperties().getProperty(property.group(1), "")));
        ARGUMENT.matcher(line).results().forEach(word -> options.add(word.group().replaceAll("\"([^\"]*)\"|'([^']*)'", "$1$2")));
        options.addAll(pairs(event, "systemProperties", "-D"));
        options.addAll(pairs(event, "systemPropertyVariables", "-D"));
        return options;
    }

    private static List<String> pairs(MojoExecutionEvent event, String name, String prefix) {
        Map<?, ?> values = setting(event, name, Map.class).orElse(Map.of());
        return values.entrySet().stream().filter(entry -> entry.getValue() != null).map(entry -> prefix + entry.getKey() + "=" + entry.getValue()).toList();
    }

    /** A parameter of the running plugin, as Maven has filled it in. */
    private static <T> Optional<T> setting(MojoExecutionEvent event, String name, Class<T> type) {
        for (Class<?> owner = event.getMojo().getClass(); owner != null; owner = owner.getSuperclass()) {
            try {
                Field field = owner.getDeclaredField(name);
                field.setAccessible(true);
                return Optional.ofNullable(field.get(event.getMojo())).filter(type::isInstance).map(type::cast);
            } catch (ReflectiveOperationException notHere) {
                // It may be in the class above.
            }
        }
        return Optional.empty();
    }
}
