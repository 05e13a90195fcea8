package tenon;

import java.util.List;
import java.util.function.Predicate;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** JUnit 5 and later, and every other engine of the JUnit Platform. */
final class PlatformRunner implements Runner, TestExecutionListener {
    private final Launcher launcher = LauncherFactory.create();
    private Report report;
    private TestPlan plan;

    @Override
    public void run(List<Class<?>> classes, Predicate<TestId> isWanted, Report report) {
        this.report = report;
        PostDiscoveryFilter filter = test -> FilterResult.includedIf(
                !(test.getSource().orElse(null) instanceof MethodSource method) || isWanted.test(id(method, test.getLegacyReportingName())));
        var selectors = classes.stream().map(DiscoverySelectors::selectClass).toList();
        launcher.execute(LauncherDiscoveryRequestBuilder.request().selectors(selectors).filters(filter).build(), this);
    }

    @Override
    public void testPlanExecutionStarted(TestPlan started) {
        plan = started;
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        if (test.isTest()) {
            report.start(id(test));
        }
    }

    @Override
    public void executionSkipped(TestIdentifier test, String reason) {
        if (plan.getChildren(test).isEmpty()) {
            report.result(id(test), "skipped", String.valueOf(reason));
        }
        plan.getChildren(test).forEach(child -> executionSkipped(child, reason));
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        String outcome = switch (result.getStatus()) {
            case SUCCESSFUL -> "passed";
            case ABORTED -> "skipped";
            case FAILED -> "failed";
        };
        if (test.isTest() || !outcome.equals("passed")) {
            report.result(id(test), outcome, result.getThrowable().orElse(null));
        }
    }

    private static TestId id(TestIdentifier test) {
        TestSource source = test.getSource().orElse(null);
        if (source instanceof ClassSource whole) {
            return TestId.reported(whole.getClassName(), test.isTest() ? test.getLegacyReportingName() : "");
        }
        return source instanceof MethodSource method ? id(method, test.getLegacyReportingName()) : new TestId(test.getDisplayName(), "", "");
    }

    private static TestId id(MethodSource method, String name) {
        return TestId.reported(method.getClassName(), name);
    }
}
