using System.Xml;
using System.Xml.Linq;

/// <summary>The repository's MSBuild and NuGet files as they are written. Reading them runs nothing.</summary>
class BuildFiles
{
    const string Names = @".*\.(\w*proj|props|targets|slnx?)|nuget\.config|global\.json|(Directory\.Build|MSBuild)\.rsp";
    const string ScaffoldElements = "Project|PropertyGroup|ItemGroup|Description|TargetFramework|OutputType|ImplicitUsings|Nullable|IsPackable"
        + "|InternalsVisibleTo|FrameworkReference|ProjectReference|PackageReference|Using";
    static readonly string[] ScaffoldPackages = ["Microsoft.NET.Test.Sdk", "xunit", "xunit.runner.visualstudio"];

    readonly List<string> paths = [.. Places.Find(Places.Root, Names)];

    public IEnumerable<string> Contents => paths.Select(path => Path.GetRelativePath(Places.Root, path) + File.ReadAllText(path));

    public List<string> Projects => [.. paths.Where(path => path.EndsWith(".csproj") && path.StartsWith(Places.Project + '/'))];

    /// <summary>Whether restoring could run the project's code, or take a package from where the project says.</summary>
    public bool CanSteerRestore => paths.Any(path => Path.GetExtension(path).ToLowerInvariant() switch
    {
        ".sln" or ".slnx" => false,
        ".rsp" => true,
        ".json" => Regex.IsMatch(File.ReadAllText(path), @"(?i)paths|msbuild-sdks|\\u"),
        _ => Elements(path) is not { } elements || elements.Any(Steers),
    });

    static bool Steers(XElement element) =>
        Regex.IsMatch(element.Name.LocalName, "(?i)^(Target|UsingTask|Import|Sdk|add|Restore.*|Custom.*|.*(Path|Targets|Props))$")
        || element.Attribute("Sdk")?.Value.Contains('/') == true
        || element.Attributes().Select(attribute => attribute.Value).Append(element.Value).Any(text => text.Contains("$(["));

    /// <summary>
    /// The product's project and the tests', if they are all that there is and have only what Tenon's scaffold has. The
    /// package-free runner could misjudge any other project. Code with no project file gives two empty paths.
    /// </summary>
    public (string Product, string Tests)? ScaffoldShape()
    {
        var others = paths.Except(Projects).Where(path => !Regex.IsMatch(path, @"(?i)(\.slnx?|/nuget\.config)$"));
        if (Projects.Count == 0) return ("", "");
        if (Projects.Count != 2 || others.Any() || !Projects.All(path => Elements(path)?.All(IsInScaffold) == true)) return null;
        var byPackages = Projects.OrderBy(path => Packages(path).Count).ToList();
        return Packages(byPackages[0]).Count == 0 && Packages(byPackages[1]).SequenceEqual(ScaffoldPackages) ? (byPackages[0], byPackages[1]) : null;
    }

    static bool IsInScaffold(XElement element) => element.Name.LocalName switch
    {
        "TargetFramework" => element.Value == "net10.0",
        "Using" => element.Attribute("Include")?.Value == "Xunit",
        var name => Regex.IsMatch(name, $"^({ScaffoldElements})$"),
    };

    static List<string> Packages(string path) =>
        [.. Elements(path)!.Where(element => element.Name.LocalName == "PackageReference").Select(element => element.Attribute("Include")?.Value ?? "").Order()];

    static List<XElement>? Elements(string path)
    {
        try
        {
            return [.. XDocument.Load(path).Descendants()];
        }
        catch (XmlException)
        {
            return null;
        }
    }
}
