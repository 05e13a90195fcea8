package tenon;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** JUnit 4, which also runs JUnit 3's tests. */
final class Junit4Runner implements Runner {
    @Override
    public void run(List<Class<?>> classes, Predicate<TestId> isWanted, Report report) {
        JUnitCore junit = new JUnitCore();
        junit.addListener(new Listener(report));
        for (Class<?> type : classes) {
            junit.run(org.junit.runner.Request.aClass(type).filterWith(new Filter() {
                @Override
                public boolean shouldRun(Description test) {
                    return test.isTest() ? isWanted.test(id(test)) : test.getChildren().stream().anyMatch(this::shouldRun);
                }

                @Override
                public String describe() {
                    return "the tests that Tenon chose";
                }
            }));
        }
    }

    private static TestId id(Description test) {
        return TestId.reported(test.getClassName(), test.getMethodName() == null ? "" : test.getMethodName());
    }

    private static final class Listener extends RunListener {
        private final Report report;
        private final Set<Description> reported = new HashSet<>();

        Listener(Report report) {
            this.report = report;
        }

        @Override
        public void testStarted(Description test) {
            reported.remove(test);
            report.start(id(test));
        }

        @Override
        public void testFailure(Failure failure) {
            finish(failure.getDescription(), "failed", failure.getException());
        }

        @Override
        public void testAssumptionFailure(Failure failure) {
            finish(failure.getDescription(), "skipped", failure.getException());
        }

        @Override
        public void testIgnored(Description test) {
            finish(test, "skipped", null);
        }

        @Override
        public void testFinished(Description test) {
            finish(test, "passed", null);
        }

        private void finish(Description test, String outcome, Throwable cause) {
            if (reported.add(test)) {
                report.result(id(test), outcome, cause);
            }
        }
    }
}
