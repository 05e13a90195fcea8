using System.Security.Cryptography;
using System.Text;

/// <summary>The folders that the sandbox gives every command.</summary>
static class Places
{
    /// <summary>The part that is being judged.</summary>
    public static readonly string Project = Directory.GetCurrentDirectory();
    public static readonly string Root = Variable("TENON_ROOT") ?? Project;
    public static readonly string Out = Variable("TENON_OUT")!;
    public static readonly string Scratch = Variable("TENON_SCRATCH")!;
    public static readonly string Cache = Variable("TENON_SHARED")!;

    public static string? Variable(string name) => Environment.GetEnvironmentVariable(name) is { Length: > 0 } value ? value : null;

    /// <summary>The files whose names match, outside build output. No link to a folder is followed.</summary>
    public static IEnumerable<string> Find(string folder, string pattern)
    {
        var own = Directory.GetFiles(folder).Where(path => Regex.IsMatch(Path.GetFileName(path), $"(?i)^({pattern})$"));
        var inner = new DirectoryInfo(folder).GetDirectories().Where(inner => inner.LinkTarget == null && inner.Name is not ("bin" or "obj" or ".git" or "node_modules"));
        return own.Concat(inner.SelectMany(inner => Find(inner.FullName, pattern))).Order(StringComparer.Ordinal);
    }

    public static string Shown(string path) => Path.GetRelativePath(Project, path);

    /// <summary>A name that stands for some text.</summary>
    public static string Key(IEnumerable<string?> parts) =>
        Convert.ToHexString(SHA256.HashData(Encoding.UTF8.GetBytes(string.Join('\0', parts))))[..20];
}
