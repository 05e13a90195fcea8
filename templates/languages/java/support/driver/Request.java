package tenon;

import java.util.List;
import java.util.regex.Pattern;

/** The tests to run, where none means all. */
record Request(List<TestId> tests, boolean failsFast) {
    static final Request ALL = new Request(List.of(), false);
    private static final Pattern JSON_STRING = Pattern.compile("\"((?:[^\"\\\\]++|\\\\.)*+)\"");

    static Request ofArguments(List<String> names) {
        return new Request(names.stream().map(TestId::named).toList(), System.getenv("TENON_FAIL_FAST") != null);
    }

    /** From the list that a test server is sent. No name has a control character, so an escape is a backslash and itself. */
    static Request ofJson(String list) {
        return new Request(JSON_STRING.matcher(list).results().map(name -> TestId.named(name.group(1).replaceAll("\\\\(.)", "$1"))).toList(), true);
    }

    boolean wants(TestId test) {
        return tests.isEmpty() || tests.stream().anyMatch(wanted -> wanted.covers(test));
    }

    boolean isAmong(List<TestId> ran) {
        return tests.stream().allMatch(wanted -> ran.stream().anyMatch(wanted::covers));
    }

    /** Each as {@code Class#method}, or {@code Class} where the tools' filters differ. None, if one has no class. */
    List<String> filters() {
        String word = "\\p{javaJavaIdentifierPart}+";
        if (!tests.stream().allMatch(test -> test.type().matches(word))) {
            return List.of();
        }
        return tests.stream().map(test -> {
            boolean isSimple = tests.size() <= 200 && test.method().matches(word) && test.index().isEmpty() && !test.type().contains("$");
            return isSimple ? test.type() + "#" + test.method() : test.outerType();
        }).distinct().toList();
    }
}
