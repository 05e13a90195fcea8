package tenon;

import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.Stream;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** The steps of steps.sh that need a virtual machine. */
public final class Steps {
    private static final Path OUT = Path.of(System.getenv("TENON_OUT"));
    private static final int START_AGAIN = 76;

    public static void main(String[] args) throws Exception {
        Build build = new Build();
        boolean passed = switch (args[0]) {
            case "compile" -> build.product();
            case "build" -> build.all();
            case "lint" -> build.all("-Xlint:all,-path,-options,-processing", "-Werror");
            case "load" -> build.product() && load(build);
            case "main" -> build.product() && printMain(build);
            case "server" -> serve();
            default -> test(build);
        };
        System.exit(passed ? 0 : 1);
    }

    private static boolean load(Build build) throws Exception {
        ClassLoader loader = build.loader();
        for (String name : Build.classNames()) {
            Class.forName(name, true, loader);
        }
        return true;
    }

    private static boolean printMain(Build build) throws Exception {
        ClassLoader loader = build.loader();
        String named = build.setting("(?:exec\\.)?mainClass", "");
        for (String name : Build.classNames().stream().sorted(Comparator.comparing(name -> !name.equals(named))).toList()) {
            if (Arrays.stream(Class.forName(name, false, loader).getDeclaredMethods()).anyMatch(method -> method.getName().equals("main"))) {
                System.out.println(name);
                return true;
            }
        }
        System.err.println("This project has no entry point. Add a main method, or set run in .tenon/project.toml.");
        return false;
    }

    private static boolean test(Build build) throws IOException {
        if (!build.all()) {
            Files.writeString(OUT.resolve("build-failed"), "");
            return false;
        }
        try (URLClassLoader loader = build.loader(); PrintStream report = open("report.events")) {
            Thread.currentThread().setContextClassLoader(loader);
            System.setProperty("java.class.path", build.classPath());
            var request = LauncherDiscoveryRequestBuilder.request()
                    .selectors(DiscoverySelectors.selectClasspathRoots(Set.of(Build.TEST_CLASSES.toAbsolutePath())))
                    .filters(ClassNameFilter.includeClassNamePatterns(ClassNameFilter.STANDARD_INCLUDE_PATTERN, ".*TestCase"));
            Events events = new Events(report);
            LauncherFactory.create().execute(request.build(), events);
            return !events.failed;
        } finally {
            Thread.currentThread().setContextClassLoader(Steps.class.getClassLoader());
        }
    }

    /** Tests once for each line of input, with the compiler and JUnit warm, and puts back what a test may have changed. */
    private static boolean serve() throws IOException {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream replies = System.out;
        Properties properties = System.getProperties();
        Locale locale = Locale.getDefault();
        Set<Thread> own = Thread.getAllStackTraces().keySet();
        while (requests.readLine() != null) {
            try (PrintStream output = open("output")) {
                System.setIn(InputStream.nullInputStream());
                System.setOut(output);
                System.setErr(output);
                System.setProperties((Properties) properties.clone());
                Locale.setDefault(locale);
                TimeZone.setDefault(null);
                boolean passed = test(new Build());
                emptyTemporaryFolder(Path.of(properties.getProperty("java.io.tmpdir")));
                replies.println("\ntenon-server " + (passed ? 0 : 1));
            }
            if (!own.containsAll(Thread.getAllStackTraces().keySet())) {
                Runtime.getRuntime().halt(START_AGAIN);
            }
        }
        return true;
    }

    private static void emptyTemporaryFolder(Path folder) throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            List<Path> inside = paths.skip(1).sorted(Comparator.reverseOrder()).toList();
            inside.forEach(path -> path.toFile().delete());
        }
    }

    private static PrintStream open(String name) throws IOException {
        return new PrintStream(new FileOutputStream(OUT.resolve(name).toFile()), true, StandardCharsets.UTF_8);
    }
}
