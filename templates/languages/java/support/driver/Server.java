package tenon;

import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;

/** Tests once for each line of input, with the compiler warm, and puts back what a test may have changed. */
final class Server {
    private static final int START_AGAIN = 76;

    private Server() {}

    static boolean serve(Project project) throws Exception {
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream replies = System.out;
        Properties properties = System.getProperties();
        Locale locale = Locale.getDefault();
        Set<Thread> own = Thread.getAllStackTraces().keySet();
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            try (PrintStream output = new PrintStream(new FileOutputStream(Places.OUT.resolve("output").toFile()), true, StandardCharsets.UTF_8)) {
                System.setIn(InputStream.nullInputStream());
                System.setOut(output);
                System.setErr(output);
                System.setProperties((Properties) properties.clone());
                Locale.setDefault(locale);
                TimeZone.setDefault(null);
                boolean passed = project.test(Request.ofJson(line));
                Tree.removeAllBut(Places.TEMPORARY, Set.of(Places.TEMPORARY));
                replies.println("\ntenon-server " + (passed ? 0 : 1));
            }
            // Only a plain project's tests run in this virtual machine.
            if (project instanceof Plain && !own.containsAll(Thread.getAllStackTraces().keySet())) {
                Runtime.getRuntime().halt(START_AGAIN);
            }
        }
        return true;
    }
}
