// Runs tests that were written for xUnit, where its packages cannot be had, and writes Tenon's events.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Threading.Tasks;

namespace Xunit
{
    [AttributeUsage(AttributeTargets.Method)]
    public class FactAttribute : Attribute
    {
        public string? Skip { get; set; }
        public string? DisplayName { get; set; }
    }

    public class TheoryAttribute : FactAttribute;

    [AttributeUsage(AttributeTargets.Method | AttributeTargets.Class, AllowMultiple = true)]
    public sealed class TraitAttribute(string name, string value) : Attribute
    {
        public string Name => name;
        public string Value => value;
    }

    [AttributeUsage(AttributeTargets.Method, AllowMultiple = true)]
    public abstract class DataAttribute : Attribute
    {
        public string? Skip { get; set; }
        public abstract IEnumerable<object?[]> GetData(MethodInfo method);
    }

    public sealed class InlineDataAttribute(params object?[]? data) : DataAttribute
    {
        public override IEnumerable<object?[]> GetData(MethodInfo method) => [data ?? [null]];
    }

    public sealed class MemberDataAttribute(string name) : DataAttribute
    {
        public override IEnumerable<object?[]> GetData(MethodInfo method)
        {
            const BindingFlags Any = BindingFlags.Public | BindingFlags.Static | BindingFlags.GetField | BindingFlags.GetProperty | BindingFlags.InvokeMethod;
            return ((IEnumerable)method.DeclaringType!.InvokeMember(name, Any, null, null, null)!).Cast<object?[]>();
        }
    }

    public interface IClassFixture<T> where T : class;

    public interface IAsyncLifetime
    {
        Task InitializeAsync();
        Task DisposeAsync();
    }

    static class Runner
    {
        static readonly StreamWriter Report = new(Path.Combine(Environment.GetEnvironmentVariable("TENON_OUT")!, "report.events")) { AutoFlush = true };
        static readonly bool FailFast = Environment.GetEnvironmentVariable("TENON_FAIL_FAST") != null;
        static bool failed;

        static void Main(string[] args)
        {
            foreach (var type in Assembly.LoadFrom(args[0]).GetExportedTypes().Where(type => !type.IsAbstract || type.IsSealed))
            {
                var fixtures = new Dictionary<Type, object>();
                foreach (var method in type.GetMethods(BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance | BindingFlags.Static))
                {
                    if (method.GetCustomAttribute<FactAttribute>() is { } fact) RunCases(type, method, fact, fixtures);
                }
                foreach (var fixture in fixtures.Values) Close(fixture);
            }
            Report.WriteLine("{\"event\": \"end\"}");
            Environment.Exit(failed ? 1 : 0);
        }

        static void RunCases(Type type, MethodInfo method, FactAttribute fact, Dictionary<Type, object> fixtures)
        {
            var name = $"{type.Name}.{method.Name}";
            if (fact is not TheoryAttribute || fact.Skip != null)
            {
                Run(type, name, fact.Skip, () => Call(type, method, [], fixtures));
                return;
            }
            var rows = method.GetCustomAttributes<DataAttribute>().SelectMany(data => data.GetData(method).Select(row => (data.Skip, row))).ToList();
            if (rows.Count == 0) Run(type, name, null, () => Assert.Fail("This theory has no data."));
            foreach (var (skip, row) in rows)
            {
                Run(type, $"{name}({string.Join(", ", row.Select(Assert.Show))})", skip, () => Call(type, method, row, fixtures));
            }
        }

        static void Run(Type type, string name, string? skip, Action test)
        {
            if (failed && FailFast) return;
            var identity = $"\"name\": {Quote(name)}, \"path\": {Quote(type.Name)}";
            var (outcome, message) = (skip == null ? "passed" : "skipped", skip ?? "");
            Report.WriteLine($"{{\"event\": \"start\", {identity}}}");
            try
            {
                if (skip == null) test();
            }
            catch (Exception cause)
            {
                var own = cause.ToString().Split('\n').Where(line => !line.StartsWith("   at System.") && !line.StartsWith("   at Xunit."));
                (failed, outcome, message) = (true, "failed", string.Join('\n', own));
            }
            Report.WriteLine($"{{\"event\": \"test\", {identity}, \"outcome\": \"{outcome}\", \"message\": {Quote(message)}}}");
        }

        static void Call(Type type, MethodInfo method, object?[] row, Dictionary<Type, object> fixtures)
        {
            if (method.ReturnType == typeof(void) && method.IsDefined(typeof(System.Runtime.CompilerServices.AsyncStateMachineAttribute)))
            {
                Assert.Fail("An async test must return Task, not void.");
            }
            var parameters = method.GetParameters();
            var arguments = row.Select((value, index) => index < parameters.Length ? Fit(value, parameters[index].ParameterType) : value).ToArray();
            var instance = method.IsStatic ? null : Open(type, fixtures);
            try
            {
                (method.Invoke(instance, BindingFlags.DoNotWrapExceptions, null, arguments, null) as Task)?.GetAwaiter().GetResult();
            }
            finally
            {
                Close(instance);
            }
        }

        // An attribute cannot hold a decimal or a date, so xUnit converts to them.
        static object? Fit(object? value, Type wanted) =>
            value is IConvertible && !wanted.IsInstanceOfType(value) ? Convert.ChangeType(value, Nullable.GetUnderlyingType(wanted) ?? wanted, CultureInfo.InvariantCulture) : value;

        static object Open(Type type, Dictionary<Type, object> fixtures)
        {
            object Fixture(Type wanted) => fixtures.TryGetValue(wanted, out var made) ? made : fixtures[wanted] = Open(wanted, fixtures);
            var constructor = type.GetConstructors().Single();
            var instance = constructor.Invoke(BindingFlags.DoNotWrapExceptions, null, [.. constructor.GetParameters().Select(parameter => Fixture(parameter.ParameterType))], null);
            (instance as IAsyncLifetime)?.InitializeAsync().GetAwaiter().GetResult();
            return instance;
        }

        static void Close(object? instance)
        {
            (instance as IAsyncLifetime)?.DisposeAsync().GetAwaiter().GetResult();
            (instance as IDisposable)?.Dispose();
        }

        static string Quote(string text) =>
            $"\"{string.Concat(text.EnumerateRunes().Select(rune => rune.Value is < ' ' or '"' or '\\' ? $"\\u{rune.Value:x4}" : rune.ToString()))}\"";
    }
}
