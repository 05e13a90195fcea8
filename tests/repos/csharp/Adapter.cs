// A test adapter for the SDK's own VSTest, so that it runs with no package.
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

[FileExtension(".dll"), DefaultExecutorUri(Address), ExtensionUri(Address)]
public class Adapter : ITestDiscoverer, ITestExecutor
{
    const string Address = "executor://ferry";

    public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle runner)
    {
        var filter = context.GetTestCaseFilter(["FullyQualifiedName"], _ => TestCaseProperties.FullyQualifiedName);
        foreach (var (name, passes) in FaresTests.All)
        {
            var test = new TestCase(name, new Uri(Address), sources.First());
            if (filter?.MatchTestCase(test, _ => name) == false) continue;
            runner.RecordResult(new TestResult(test) { Outcome = passes() ? TestOutcome.Passed : TestOutcome.Failed });
        }
    }

    public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle runner) => RunTests(tests.Select(test => test.Source), context, runner);

    public void DiscoverTests(IEnumerable<string> sources, IDiscoveryContext context, IMessageLogger logger, ITestCaseDiscoverySink sink) { }

    public void Cancel() { }
}
