// Stands in for a Microsoft.Testing.Platform application, with its documented options and exit statuses.
var option = File.ReadAllText(Path.Combine(AppContext.BaseDirectory, "option"));
if (args is ["--help"])
{
    Console.WriteLine($"Options:\n    --results-directory\n    {option}\n    {option}-filename");
    return 0;
}
if (args.Length != 5 || !args.Contains(option)) return 5;
string After(string name) => args[Array.IndexOf(args, name) + 1];
var results = FaresTests.All.Select(test => $"""<UnitTestResult testName="{test.Name}" outcome="{(test.Passes() ? "Passed" : "Failed")}" />""");
File.WriteAllText(Path.Combine(After("--results-directory"), After($"{option}-filename")), $"<TestRun><Results>{string.Concat(results)}</Results></TestRun>");
return FaresTests.All.All(test => test.Passes()) ? 0 : 2;
