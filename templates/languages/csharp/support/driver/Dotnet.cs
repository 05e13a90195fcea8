using System.Diagnostics;

record Ran(int Status, string Output)
{
    public bool Ok => Status == 0;

    public bool Says(string pattern) => Regex.IsMatch(Output, pattern);

    /// <summary>The lines that say what went wrong, each once.</summary>
    public string Errors =>
        Says(": error ") ? string.Join('\n', Output.Split('\n').Where(line => line.Contains(": error ")).Distinct().Take(20)) : Output.Trim();
}

/// <summary>Runs the <c>dotnet</c> command.</summary>
static class Dotnet
{
    public static Ran Quietly(params IEnumerable<string> words)
    {
        var start = Start(words);
        start.RedirectStandardOutput = start.RedirectStandardError = true;
        using var process = Process.Start(start)!;
        var errors = process.StandardError.ReadToEndAsync();
        var output = process.StandardOutput.ReadToEnd() + errors.Result;
        process.WaitForExit();
        return new Ran(process.ExitCode, output);
    }

    /// <summary>Runs tests. What they print is passed on as it comes, so that a timeout does not lose it.</summary>
    public static int Testing(string folder, IEnumerable<string> words)
    {
        var start = Start(words);
        start.WorkingDirectory = folder;
        start.Environment["TMPDIR"] = Places.Variable("TENON_TEST_TMP");
        using var process = Process.Start(start)!;
        process.WaitForExit();
        return process.ExitCode;
    }

    static ProcessStartInfo Start(IEnumerable<string> words)
    {
        var start = new ProcessStartInfo(Environment.ProcessPath!, words);
        // Without this, one framework for Windows stops the restore of all. With it, every project downloads Windows' libraries.
        if (Project.AnyTargetsWindows) start.Environment["EnableWindowsTargeting"] = "true";
        return start;
    }

    /// <summary>Has MSBuild work on a project, and gives what it then holds for these properties and its packages.</summary>
    public static (Ran Ran, JsonNode? Values) Ask(string path, string properties, params IEnumerable<string> words)
    {
        var answer = Path.Combine(Places.Scratch, $"answer-{Guid.NewGuid()}.json");
        var ran = Quietly(["msbuild", path, "-nodeReuse:false", $"-getProperty:{properties}", "-getItem:PackageReference", $"-getResultOutputFile:{answer}", .. words]);
        var values = ran.Ok ? JsonNode.Parse(File.ReadAllText(answer)) : null;
        File.Delete(answer);
        return (ran, values);
    }

    public static string Property(this JsonNode values, string name) => (string?)values["Properties"]![name] ?? "";

    public static bool Is(this JsonNode values, string name) => values.Property(name).Equals("true", StringComparison.OrdinalIgnoreCase);

    public static bool HasPackage(this JsonNode values, string pattern) =>
        values["Items"]!["PackageReference"]!.AsArray().Any(package => Regex.IsMatch((string)package!["Identity"]!, $"(?i)^({pattern})$"));
}
