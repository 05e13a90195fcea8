package tenon;

import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.Collectors;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Writes what JUnit reports as Tenon's events. */
final class Events implements TestExecutionListener {
    private final PrintStream file;
    private TestPlan plan;
    boolean failed;

    Events(PrintStream file) {
        this.file = file;
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public void testPlanExecutionFinished(TestPlan finished) {
        file.println("{\"event\": \"end\"}");
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (test.isTest()) {
            file.println("{\"event\": \"start\", " + identity(test) + "}");
        }
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        if (plan.getChildren(test).isEmpty()) {
            result(test, "skipped", reason);
        }
        plan.getChildren(test).forEach(child -> executionSkipped(child, reason));
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        String message = result.getThrowable().map(Events::describe).orElse("");
        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
            failed = true;
            result(test, "failed", message);
        } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
            result(test, "skipped", message);
        } else if (test.isTest()) {
            result(test, "passed", "");
        }
    }

    private void result(TestIdentifier test, String outcome, String message) {
        file.println("{\"event\": \"test\", " + identity(test) + ", \"outcome\": \"" + outcome + "\", \"message\": " + quote(message) + "}");
    }

    /** A test is {@code Class.method}, and one run of a parameterised test is {@code Class.method[1]}. */
    private static String identity(TestIdentifier test) {
        Object source = test.getSource().orElse(null);
        String type = source instanceof MethodSource method ? method.getClassName() : source instanceof ClassSource whole ? whole.getClassName() : "";
        String name = type.isEmpty() ? test.getDisplayName() : type.substring(type.lastIndexOf('.') + 1);
        if (source instanceof MethodSource method) {
            name += "." + method.getMethodName() + test.getLegacyReportingName().replaceFirst("^[^(\\[]*(\\([^)]*\\))?", "");
        }
        return "\"name\": " + quote(name) + ", \"path\": " + quote(type.replaceFirst("\\$.*", "").replace('.', '/'));
    }

    private static String describe(Throwable cause) {
        StringWriter trace = new StringWriter();
        cause.printStackTrace(new PrintWriter(trace));
        String foreign = "\\s+(at (org\\.junit\\.|java\\.base/|tenon\\.)|\\.\\.\\. ).*";
        return trace.toString().lines().filter(line -> !line.matches(foreign)).collect(Collectors.joining("\n"));
    }

    private static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char letter : String.valueOf(text).toCharArray()) {
            quoted.append(letter < ' ' || letter == '"' || letter == '\\' ? String.format("\\u%04x", (int) letter) : letter);
        }
        return quoted.append('"').toString();
    }
}
