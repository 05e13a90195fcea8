using System.Text.Json;

/// <summary>A project file, as MSBuild evaluates it before a restore.</summary>
record Project(string File, bool IsTest, bool IsProgram, string[] Frameworks, bool RollsForward)
{
    const string TestPackages = @"Microsoft\.NET\.Test\.Sdk|xunit\.v3(\.mtp-.*)?|TUnit(\.Engine)?|MSTest(\.TestAdapter)?|NUnit3TestAdapter";
    static readonly string Installed = Path.Combine(Places.Scratch, "projects.json");

    /// <summary>The projects that the install found.</summary>
    public static List<Project> All() => JsonSerializer.Deserialize<List<Project>>(System.IO.File.ReadAllText(Installed))!;

    public static bool AnyTargetsWindows => Path.Exists(Installed) && All().Any(project => project.Frameworks.Any(name => name.Contains("-windows")));

    /// <summary>Finds and evaluates the projects, once for each state of the build's files.</summary>
    public static List<Project> Find(BuildFiles files)
    {
        var known = Path.Combine(Places.Cache, "projects-" + Places.Key([.. files.Contents, Places.Project, new FileInfo(Path.Combine(Places.Scratch, "tools")).LinkTarget]));
        if (!Path.Exists(known))
        {
            var part = $"{known}-{Guid.NewGuid()}";
            System.IO.File.WriteAllText(part, JsonSerializer.Serialize(Listed(files).Select(Evaluate)));
            System.IO.File.Move(part, known, overwrite: true);
        }
        System.IO.File.Copy(known, Installed, overwrite: true);
        return All();
    }

    /// <summary>Those of the folder's solutions, as for <c>dotnet test</c>. With no solution, all in the folder.</summary>
    static IEnumerable<string> Listed(BuildFiles files)
    {
        var solutions = Directory.GetFiles(Places.Project).Where(path => Regex.IsMatch(path, @"\.slnx?$")).ToList();
        var listed = solutions.SelectMany(solution => Dotnet.Quietly("sln", solution, "list").Output.Split('\n', StringSplitOptions.TrimEntries))
            .Where(line => Regex.IsMatch(line, @"\.(cs|fs|vb)proj$")).Select(line => Path.GetFullPath(line.Replace('\\', '/'))).Where(Path.Exists).ToList();
        return (listed.Count > 0 ? listed : files.Projects).Distinct().Order(StringComparer.Ordinal);
    }

    static Project Evaluate(string path)
    {
        var (ran, values) = Dotnet.Ask(path, "IsTestProject,IsTestingPlatformApplication,UsingMSTestSdk,OutputType,TargetFramework,TargetFrameworks,RollForward");
        if (values == null) throw Install.Fault(ran);
        var isTest = values.Property("IsTestProject") != "" ? values.Is("IsTestProject")
            : values.Is("IsTestingPlatformApplication") || values.Is("UsingMSTestSdk") || values.HasPackage(TestPackages);
        var frameworks = values.Property("TargetFramework") is { Length: > 0 } one ? one : values.Property("TargetFrameworks");
        return new(path, isTest, values.Property("OutputType").EndsWith("Exe"), frameworks.Split(';', StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries),
            values.Property("RollForward").EndsWith("Major"));
    }

    /// <summary>Its frameworks for which this machine has a runtime.</summary>
    public string[] Runnable()
    {
        var runtimes = Directory.GetDirectories(Path.Combine(Path.GetDirectoryName(Environment.ProcessPath)!, "shared/Microsoft.NETCore.App"))
            .Select(folder => Version.Parse(Regex.Match(Path.GetFileName(folder), @"\d+\.\d+").Value)).ToList();
        return [.. Frameworks.Where(framework => Regex.Match(framework, @"^net(?:coreapp)?(\d+\.\d+)$") is { Success: true } named
            && runtimes.Any(runtime => RollsForward ? runtime >= Version.Parse(named.Groups[1].Value) : runtime == Version.Parse(named.Groups[1].Value)))];
    }
}
