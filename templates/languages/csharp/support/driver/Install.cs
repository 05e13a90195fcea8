/// <summary>The step that has a network.</summary>
static class Install
{
    const string Unreachable = "NU130[1-3]";

    public static int Run()
    {
        var files = new BuildFiles();
        if (files.CanSteerRestore && Places.Variable("TENON_OWN_CACHE") == null) throw new Stop(Stop.NeedsOwnCache, "");
        if (files.ScaffoldShape() is not var (product, tests))
        {
            Restore(files);
            return 0;
        }
        // Finding that NuGet is out of reach takes seconds, so that is remembered for a while.
        var settings = Path.Combine(Places.Variable("HOME")!, ".nuget/NuGet/NuGet.Config");
        var refused = Path.Combine(Places.Cache, "refused-" + Places.Key([Places.Variable("RestoreSources"), Places.Variable("HTTPS_PROXY"), File.Exists(settings) ? File.ReadAllText(settings) : ""]));
        if (tests != "" && File.GetLastWriteTimeUtc(refused) < DateTime.UtcNow.AddMinutes(-15))
        {
            var ran = Restore(tests);
            if (ran.Ok)
            {
                Restore(files);
                return 0;
            }
            if (!ran.Says($"NU110[01]|{Unreachable}")) throw Fault(ran);
            File.WriteAllText(refused, "");
        }
        File.WriteAllLines(Path.Combine(Places.Scratch, "fallback"), new[] { product, tests }.Select(path => path == "" ? "" : "./" + Places.Shown(path)));
        Note("xUnit could not be fetched from NuGet, so the tests run on Tenon's package-free runner, which has xUnit's usual attributes and assertions.");
        return 0;
    }

    static void Restore(BuildFiles files)
    {
        if (Dotnet.Quietly("--version") is { Ok: false } sdk)
        {
            var wanted = Regex.Match(sdk.Output, @"Requested SDK version: (\S+)").Groups[1].Value;
            throw new Stop(Stop.NotSetUp, wanted == "" ? sdk.Errors : $"global.json asks for the .NET SDK {wanted}, which is not installed. Install it, or allow a later one with rollForward.");
        }
        var projects = Project.Find(files);
        var tests = projects.Where(project => project.IsTest).ToList();
        // A project brings those that it refers to. Others may need a workload or a system that the tests do not.
        foreach (var project in tests.Count > 0 ? tests : projects)
        {
            if (Restore(project.File) is { Ok: false } ran) throw Fault(ran);
        }
        if (tests.Count > 0 && Build.ProductOf(projects) is { } main && !File.Exists(Assets(main))) Restore(main.File);
        tests.ForEach(CheckRuntimes);
        var libraries = projects.Select(Assets).Where(File.Exists).SelectMany(path => JsonNode.Parse(File.ReadAllText(path))!["libraries"]!.AsObject());
        var packages = libraries.Where(library => (string?)library.Value!["type"] == "package").Select(library => library.Key.Replace('/', ' '));
        File.WriteAllLines(Path.Combine(Places.Out, "packages"), packages.Distinct().Order());
    }

    static string Assets(Project project) => Path.Combine(Path.GetDirectoryName(project.File)!, "obj/project.assets.json");

    static Ran Restore(string path)
    {
        // Locked mode holds each project that has a lock file to it, and is ignored by the others.
        var isLocked = Places.Find(Places.Root, @"packages(\..*)?\.lock\.json").Any();
        return Dotnet.Quietly(["restore", path, "--verbosity", "quiet", "--disable-build-servers", .. isLocked ? ["--locked-mode"] : Array.Empty<string>()]);
    }

    /// <summary>A test project that cannot run at all would leave tests out unseen.</summary>
    static void CheckRuntimes(Project project)
    {
        var lacking = string.Join(" and ", project.Frameworks.Except(project.Runnable()));
        if (project.Runnable().Length == 0)
        {
            throw new Stop(Stop.NotSetUp, $"{Places.Shown(project.File)} needs a runtime for {lacking}, and this machine has none. Install one.");
        }
        if (lacking != "") Note($"{Places.Shown(project.File)} is not tested on {lacking}, for which this machine has no runtime.");
    }

    /// <summary>Only a malformed project, or a package that its sources lack, is sure to stop the project's own command too.</summary>
    public static Stop Fault(Ran ran)
    {
        if (ran.Says(Unreachable)) return new(Stop.NotSetUp, $"{ran.Errors}\nNuGet cannot be reached. Check the network, or name a mirror in your NuGet.Config.");
        if (ran.Says("NU1004")) return new(Stop.NotSetUp, $"{ran.Errors}\nA lock file is out of date. Run dotnet restore, and try again.");
        return ran.Says(@"MSB4025|NU110[1-3](?!.*Microsoft\.\w+\.App)")
            ? new(Stop.Broken, ran.Errors)
            : new(Stop.NotSetUp, $"{ran.Errors}\nThe project could not be restored in the sandbox. Mend the cause above, or set install and test in .tenon/project.toml.");
    }

    /// <summary>Tells the user something beside the verdict.</summary>
    static void Note(string sentence) => File.AppendAllLines(Path.Combine(Places.Out, "notes"), [sentence]);
}
