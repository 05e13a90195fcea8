package tenon;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * The virtual machine of a {@link Replay}. Each line of its plan's {@code classes} has the tests of one file, as
 * {@code class#method} between tabs. It adds a byte to {@code progress} for each line that passes, and stops at a failure.
 */
public final class Fork {
    public static void main(String[] args) throws Exception {
        Fields plan = Fields.read(Path.of(args[0]));
        Runner runner = Runner.named(plan.text("runner"));
        Report report = new Report(Path.of(plan.text("events")), Path.of(plan.text("project")), plan.paths("folders"));
        report.onFailure = () -> {
            report.stop();
            end(1);
        };
        try {
            for (String line : plan.list("classes")) {
                runClass(runner, line, report);
                Files.writeString(Path.of(plan.text("progress")), ".", StandardOpenOption.APPEND);
            }
        } catch (Throwable cause) {
            cause.printStackTrace();
            end(1);
        }
        report.end();
        end(0);
    }

    private static void runClass(Runner runner, String line, Report report) throws Exception {
        List<String> tests = List.of(line.split("\t"));
        List<Class<?>> classes = new ArrayList<>();
        for (String name : tests.stream().map(test -> test.split("#")[0]).distinct().toList()) {
            classes.add(Class.forName(name, false, Fork.class.getClassLoader()));
        }
        // Surefire may list a nested class's tests under the outer class, so only the methods' names are compared.
        Set<String> methods = Set.copyOf(tests.stream().map(test -> test.substring(test.indexOf('#') + 1)).toList());
        int before = report.results;
        runner.run(classes, test -> methods.contains(test.method()), report);
        if (report.results - before < tests.size()) {
            throw new IllegalStateException("Some of these tests were not found: " + tests);
        }
    }

    /** Tests may have left threads and processes running. */
    private static void end(int status) {
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
        Runtime.getRuntime().halt(status);
    }
}
