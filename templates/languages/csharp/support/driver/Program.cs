// Restores, builds and tests a project with the .NET SDK's own commands.
global using System;
global using System.Collections.Generic;
global using System.IO;
global using System.Linq;
global using System.Text.Json.Nodes;
global using System.Text.RegularExpressions;

try
{
    return args[0] switch
    {
        "install" => Install.Run(),
        "build" => Build.All(Build.WithoutGates),
        "lint" => Build.All(["-warnaserror"]),
        "product" => Build.Product(args[1]),
        "test-listed" => Tests.Run([.. JsonNode.Parse(args[1])!.AsArray().Select(name => (string)name!)]),
        _ => Tests.Run(args[1..]),
    };
}
catch (Stop stop)
{
    Console.Error.WriteLine(stop.Message);
    if (stop.Status == Stop.NotSetUp && args[0].StartsWith("test"))
    {
        File.WriteAllText(Path.Combine(Places.Out, "not-set-up"), stop.Message);
    }
    return stop.Status;
}

/// <summary>Ends a step, with a message for the user and the status that says whose fault it is.</summary>
class Stop(int status, string message) : Exception(message)
{
    public const int Broken = 1, NotSetUp = 69, NeedsOwnCache = 75;
    public int Status => status;
}
