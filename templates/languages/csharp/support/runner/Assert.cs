// xUnit's usual assertions. A test that uses another does not compile, so none is ever passed over.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;
using System.Globalization;
using System.Linq;
using System.Text.RegularExpressions;
using System.Threading.Tasks;

namespace Xunit;

public sealed class AssertException(string message) : Exception(message);

public static class Assert
{
    [DoesNotReturn]
    public static void Fail(string? message = null) => throw new AssertException(message ?? "Assert.Fail() was called.");

    public static void True([DoesNotReturnIf(false)] bool condition, string? message = null) => Check(condition, message ?? "true", condition);
    public static void False([DoesNotReturnIf(true)] bool condition, string? message = null) => Check(!condition, message ?? "false", condition);
    public static void True(bool? condition, string? message = null) => True(condition == true, message);
    public static void False(bool? condition, string? message = null) => False(condition != false, message);
    public static void Null(object? actual) => Check(actual == null, "null", actual);
    public static void NotNull([NotNull] object? actual) => _ = actual ?? throw new AssertException("Expected: not null\nActual:   null");
    public static void Same(object? expected, object? actual) => Check(ReferenceEquals(expected, actual), "the same instance", actual);
    public static void NotSame(object? expected, object? actual) => Check(!ReferenceEquals(expected, actual), "another instance", actual);

    public static void Equal<T>(T expected, T actual) => Check(Alike(expected, actual), Show(expected), actual);
    public static void Equal<T>(IEnumerable<T>? expected, IEnumerable<T>? actual) => Check(Alike(expected, actual), Show(expected), actual);
    public static void Equal(double expected, double actual, int precision) => Equal(Math.Round(expected, precision), Math.Round(actual, precision));
    public static void Equal(decimal expected, decimal actual, int precision) => Equal(Math.Round(expected, precision), Math.Round(actual, precision));
    public static void Equal(double expected, double actual, double tolerance) => Check(expected.Equals(actual) || Math.Abs(expected - actual) <= tolerance, Show(expected), actual);
    public static void NotEqual<T>(T expected, T actual) => Check(!Alike(expected, actual), $"not {Show(expected)}", actual);
    public static void InRange<T>(T actual, T low, T high) where T : IComparable => Check(low.CompareTo(actual) <= 0 && actual.CompareTo(high) <= 0, $"{low} to {high}", actual);

    public static void Contains(string part, string? actual, StringComparison how = StringComparison.CurrentCulture) => Check(actual?.Contains(part, how) == true, $"to contain {Show(part)}", actual);
    public static void DoesNotContain(string part, string? actual, StringComparison how = StringComparison.CurrentCulture) => Check(actual?.Contains(part, how) != true, $"not to contain {Show(part)}", actual);
    public static void StartsWith(string start, string? actual) => Check(actual?.StartsWith(start) == true, $"to start with {Show(start)}", actual);
    public static void EndsWith(string end, string? actual) => Check(actual?.EndsWith(end) == true, $"to end with {Show(end)}", actual);
    public static void Matches(string pattern, string? actual) => Check(actual != null && Regex.IsMatch(actual, pattern), $"to match {pattern}", actual);

    public static void Contains<T>(T item, IEnumerable<T> actual) => Check(actual.Any(other => Alike(item, other)), $"to contain {Show(item)}", actual);
    public static void Contains<T>(IEnumerable<T> actual, Predicate<T> wanted) => Check(actual.Any(item => wanted(item)), "an item that matches", actual);
    public static void DoesNotContain<T>(T item, IEnumerable<T> actual) => Check(!actual.Any(other => Alike(item, other)), $"not to contain {Show(item)}", actual);
    public static void DoesNotContain<T>(IEnumerable<T> actual, Predicate<T> unwanted) => Check(!actual.Any(item => unwanted(item)), "no item that matches", actual);
    public static void Empty(IEnumerable actual) => Check(!actual.Cast<object>().Any(), "no items", actual);
    public static void NotEmpty(IEnumerable actual) => Check(actual.Cast<object>().Any(), "some items", actual);
    public static void All<T>(IEnumerable<T> actual, Action<T> check) => actual.ToList().ForEach(check);

    public static T Single<T>(IEnumerable<T> actual)
    {
        var items = actual.ToList();
        Check(items.Count == 1, "one item", items);
        return items[0];
    }

    public static void Collection<T>(IEnumerable<T> actual, params Action<T>[] checks)
    {
        var items = actual.ToList();
        Check(items.Count == checks.Length, $"{checks.Length} items", items);
        foreach (var (item, check) in items.Zip(checks)) check(item);
    }

    public static T IsType<T>(object? actual) => Typed<T>(actual, actual?.GetType() == typeof(T));
    public static T IsAssignableFrom<T>(object? actual) => Typed<T>(actual, actual is T);

    public static T Throws<T>(Action code) where T : Exception => IsType<T>(Record.Exception(code));
    public static T Throws<T>(Func<object?> code) where T : Exception => IsType<T>(Record.Exception(() => code()));
    public static T ThrowsAny<T>(Action code) where T : Exception => IsAssignableFrom<T>(Record.Exception(code));
    public static T ThrowsAny<T>(Func<object?> code) where T : Exception => IsAssignableFrom<T>(Record.Exception(() => code()));
    public static async Task<T> ThrowsAsync<T>(Func<Task> code) where T : Exception => IsType<T>(await Record.ExceptionAsync(code));
    public static async Task<T> ThrowsAnyAsync<T>(Func<Task> code) where T : Exception => IsAssignableFrom<T>(await Record.ExceptionAsync(code));

    static T Typed<T>(object? actual, bool fits)
    {
        Check(fits, typeof(T).Name, actual);
        return (T)actual!;
    }

    static void Check(bool holds, string expected, object? actual)
    {
        if (!holds) Fail($"Expected: {expected}\nActual:   {Show(actual)}");
    }

    static bool Alike(object? one, object? other)
    {
        if (one is string || one is not IEnumerable left || other is not IEnumerable right) return Equals(one, other);
        var (these, those) = (left.Cast<object?>().ToList(), right.Cast<object?>().ToList());
        if (these.Count != those.Count) return false;
        if (one is IDictionary map && other is IDictionary otherMap) return map.Keys.Cast<object>().All(key => otherMap.Contains(key) && Alike(map[key], otherMap[key]));
        if (IsSet(one) && IsSet(other)) return these.All(item => those.Any(match => Alike(item, match)));
        return these.Zip(those).All(pair => Alike(pair.First, pair.Second));
    }

    static bool IsSet(object value) => value.GetType().GetInterface("ISet`1") != null;

    internal static string Show(object? value) => value switch
    {
        null => "null",
        string text => $"\"{text}\"",
        IEnumerable items => $"[{string.Join(", ", items.Cast<object?>().Take(50).Select(Show))}]",
        _ => Convert.ToString(value, CultureInfo.InvariantCulture) ?? "",
    };
}

public static class Record
{
    public static Exception? Exception(Action code) => ExceptionAsync(() => { code(); return Task.CompletedTask; }).Result;

    public static async Task<Exception?> ExceptionAsync(Func<Task> code)
    {
        try
        {
            await code();
            return null;
        }
        catch (Exception cause)
        {
            return cause;
        }
    }
}
