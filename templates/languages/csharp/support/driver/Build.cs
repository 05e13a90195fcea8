/// <summary>Compiles with MSBuild.</summary>
static class Build
{
    /// <summary>Analysers and warnings are not tests, and stubs and mutants set them off.</summary>
    public static readonly string[] WithoutGates = ["-p:RunAnalyzers=false", "-p:TreatWarningsAsErrors=false", "-p:WarningsAsErrors=", "-p:GeneratePackageOnBuild=false"];

    /// <summary>The project that is run or loaded.</summary>
    public static Project? ProductOf(List<Project> projects) => projects.Where(project => !project.IsTest).OrderBy(project => !project.IsProgram).FirstOrDefault();

    public static int All(string[] options)
    {
        var projects = Project.All();
        foreach (var project in projects.Where(project => project.IsTest || project == ProductOf(projects)))
        {
            Compile(project, Framework(project), "TargetPath", options);
        }
        return 0;
    }

    /// <summary>Builds the product into a folder, and prints its name.</summary>
    public static int Product(string folder)
    {
        var project = ProductOf(Project.All()) ?? throw new Stop(Stop.Broken, "Every project here is a test project. Set run in .tenon/project.toml.");
        Console.WriteLine(Compile(project, Framework(project), "AssemblyName", [.. WithoutGates, $"-p:OutDir={folder}/"]).Property("AssemblyName"));
        return 0;
    }

    static string Framework(Project project) => project.Runnable().LastOrDefault() ?? project.Frameworks.FirstOrDefault() ?? "";

    /// <summary>Gives those properties as the build left them.</summary>
    public static JsonNode Compile(Project project, string framework, string properties, string[] options)
    {
        var (ran, values) = Dotnet.Ask(project.File, properties, ["-target:Build", .. Choosing(project, framework), .. options]);
        // These codes are MSBuild's, the SDK's and NuGet's, and so are not about the code.
        return values ?? throw (ran.Says(@"error (MSB|NETSDK|NU)\d") && !ran.Says(@"error (CS|FS|BC)\d")
            ? new Stop(Stop.NotSetUp, $"{ran.Errors}\nThe build stopped in the sandbox, which has no network. Mend the cause above, or set install and test in .tenon/project.toml.")
            : new Stop(Stop.Broken, ran.Errors));
    }

    public static string[] Choosing(Project project, string framework) => project.Frameworks.Length > 1 ? [$"-p:TargetFramework={framework}"] : [];
}
