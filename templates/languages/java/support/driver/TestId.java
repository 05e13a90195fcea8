package tenon;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A test, named alike whichever tool ran it.
 *
 * @param type its class, with the package if that is known
 * @param method empty for a failure of the whole class
 * @param index {@code [2]} for one run of a parameterised test
 */
record TestId(String type, String method, String index) {
    /** Of {@code adds(int, int)[2] a label}, the label may differ from run to run. */
    private static final Pattern REPORTED = Pattern.compile("(?s)([^(\\[{]*)(?:\\([^)]*\\)|\\{[^}]*})?((?:\\[\\d+[]:])*).*");

    static TestId reported(String type, String name) {
        Matcher parts = REPORTED.matcher(name.equals(type) ? "" : name);
        parts.matches();
        return new TestId(type, parts.group(1).strip().replaceAll("\\s", " "), parts.group(2).replace(':', ']'));
    }

    /** From a name in Tenon's report, which numbers repeats with {@code #2}. */
    static TestId named(String name) {
        String[] parts = name.replaceFirst("^.*?\\.(java|kt|groovy|scala)::", "").replaceFirst(" #\\d+$", "").split("\\.", 2);
        return reported(parts[0], parts.length == 1 ? "" : parts[1]);
    }

    String simpleType() {
        return type.substring(type.lastIndexOf('.') + 1);
    }

    /** The class whose file holds it. */
    String outerType() {
        return type.replaceFirst("\\$.*", "");
    }

    String name() {
        return simpleType() + (method.isEmpty() ? "" : "." + method) + index;
    }

    boolean covers(TestId test) {
        return simpleType().equals(test.simpleType()) && (method.isEmpty() || method.equals(test.method));
    }
}
