using System.Xml.Linq;

/// <summary>Runs each test project on each of its frameworks, through VSTest or Microsoft.Testing.Platform.</summary>
static class Tests
{
    const int RanNoTests = 8;

    public static int Run(string[] names)
    {
        var filter = Filter(names);
        var status = RunProjects(filter);
        // A report may give a display name, which no filter matches.
        return status == 0 && filter.Length > 0 && !AreReported(names) ? RunProjects([]) : status;
    }

    static int RunProjects(string[] filter)
    {
        var members = Places.Variable("TENON_MEMBERS")?.Split('\n').Select(member => Path.GetFullPath(member + '/')).ToList();
        bool IsAffected(Project project) => members == null || members.Any(project.File.StartsWith) || Path.GetDirectoryName(project.File) == Places.Project;
        var runs = Project.All().Where(project => project.IsTest && IsAffected(project)).SelectMany(project => project.Runnable().Select(framework => (project, framework)));
        var failed = false;
        foreach (var (index, (project, framework)) in runs.Index())
        {
            failed |= !Passes(project, framework, $"report-{index:D4}.trx", filter);
            if (failed && Places.Variable("TENON_FAIL_FAST") != null) break;
        }
        return failed ? 1 : 0;
    }

    static bool Passes(Project project, string framework, string report, string[] filter)
    {
        var built = Compile(project, framework);
        var path = Path.Combine(Places.Out, report);
        var passed = built.Is("IsTestingPlatformApplication") && RunApplication(built, path) is { } status
            ? status is 0 or RanNoTests
            : 0 == Dotnet.Testing(Places.Project, ["test", project.File, "--no-build", "-nodeReuse:false", "-p:CollectCoverage=false", .. Build.Choosing(project, framework),
                "--logger", $"trx;LogFileName={report}", "--results-directory", Places.Out, .. filter]);
        if (!passed && !File.Exists(path))
        {
            // An empty report is read as cut short, so the other projects' reports cannot pass for the whole.
            File.WriteAllText(path, "");
        }
        return passed;
    }

    static JsonNode Compile(Project project, string framework)
    {
        try
        {
            return Build.Compile(project, framework, "TargetPath,IsTestingPlatformApplication,TestingPlatformCommandLineArguments", Build.WithoutGates);
        }
        catch (Stop stop) when (stop.Status == Stop.Broken)
        {
            File.WriteAllText(Path.Combine(Places.Out, "build-failed"), "");
            throw;
        }
    }

    /// <summary>
    /// Starts the tests' own program, which works whichever runner global.json names. Its help says how it writes a report.
    /// Gives null if it cannot write one, and VSTest can.
    /// </summary>
    static int? RunApplication(JsonNode built, string report)
    {
        var program = built.Property("TargetPath");
        var help = Dotnet.Quietly("exec", program, "--help");
        bool Offers(string option) => help.Says($@"(?m)^\s*{option}(\s|$)");
        var own = Regex.Matches(built.Property("TestingPlatformCommandLineArguments"), @"(""[^""]*""|\S)+").Select(word => word.Value.Replace("\"", "")).ToList();
        List<string> words;
        if (new[] { "--report-xunit-trx", "--report-trx" }.FirstOrDefault(Offers) is { } option)
        {
            // An option may be given only once.
            string[] settings = [$"{option}-filename", "--results-directory"];
            var kept = own.Where((word, index) => word != option && !settings.Contains(word) && (index == 0 || !settings.Contains(own[index - 1])));
            words = [.. kept, option, settings[0], Path.GetFileName(report), settings[1], Places.Out];
        }
        else if (new[] { "-result-trx", "-trx" }.FirstOrDefault(Offers) is { } xunit)
        {
            words = [xunit, report];
        }
        else if (built.HasPackage(@"Microsoft\.NET\.Test\.Sdk") && !NamesPlatform())
        {
            return null;
        }
        else
        {
            throw new Stop(Stop.NotSetUp, $"{Path.GetFileName(program)} cannot write a test report. Add the package Microsoft.Testing.Extensions.TrxReport to its project.");
        }
        return Dotnet.Testing(Path.GetDirectoryName(program)!, ["exec", program, .. words]);
    }

    static bool NamesPlatform() => Places.Find(Places.Root, @"global\.json").Any(path =>
    {
        var settings = JsonNode.Parse(File.ReadAllText(path), documentOptions: new() { CommentHandling = System.Text.Json.JsonCommentHandling.Skip, AllowTrailingCommas = true });
        return Places.Project.StartsWith(Path.GetDirectoryName(path)!) && (string?)settings?["test"]?["runner"] == "Microsoft.Testing.Platform";
    });

    /// <summary>A name is <c>Class.Method(arguments) #2</c>, or a part of that.</summary>
    static string Method(string name) => Regex.Replace(name, @"(?s)( ?\(.*| #\d+)$", "");

    static string[] Filter(string[] names)
    {
        var methods = names.Select(Method).Distinct().ToList();
        var canFilter = methods.Count is > 0 and <= 200 && methods.All(method => Regex.IsMatch(method, @"^[\w.+]+$"));
        return canFilter ? ["--filter", string.Join('|', methods.Select(method => $"FullyQualifiedName~{method}"))] : [];
    }

    static bool AreReported(string[] names)
    {
        var results = Directory.GetFiles(Places.Out, "*.trx").SelectMany(path => XDocument.Load(path).Descendants()).Where(element => element.Name.LocalName == "UnitTestResult");
        var reported = results.Select(result => Method(result.Attribute("testName")?.Value ?? "")).ToList();
        return names.Select(Method).All(method => reported.Any(name => name.EndsWith(method)));
    }
}
