package tenon;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.testng.IMethodInterceptor;
import org.testng.ITestNGListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;

/** TestNG, with no suite file. */
final class TestNgRunner implements Runner {
    @Override
    public void run(List<Class<?>> classes, Predicate<TestId> isWanted, Report report) {
        IMethodInterceptor filter = (methods, context) -> new ArrayList<>(methods.stream().filter(method -> isWanted.test(id(method.getMethod()))).toList());
        TestNG testng = new TestNG(false);
        testng.setVerbose(0);
        testng.setTestClasses(classes.toArray(Class<?>[]::new));
        testng.addListener((ITestNGListener) filter);
        testng.addListener((ITestNGListener) new TestListenerAdapter() {
            @Override
            public void onTestSuccess(ITestResult result) {
                finish(result, "passed");
            }

            @Override
            public void onTestSkipped(ITestResult result) {
                finish(result, "skipped");
            }

            @Override
            public void onTestFailure(ITestResult result) {
                finish(result, "failed");
            }

            @Override
            public void onConfigurationFailure(ITestResult result) {
                finish(result, "failed");
            }

            private void finish(ITestResult result, String outcome) {
                report.result(id(result.getMethod()), outcome, result.getThrowable());
            }
        });
        testng.run();
    }

    private static TestId id(ITestNGMethod method) {
        return TestId.reported(method.getTestClass().getName(), method.getMethodName());
    }
}
