package tenon;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.TreeSet;

/** The step that has a network. */
public final class Install {
    public static void main(String[] args) throws IOException {
        try {
            String kind = Project.kind();
            Files.writeString(Places.SCRATCH.resolve("kind"), kind);
            Files.writeString(Places.SCRATCH.resolve("jdk"), Places.JDK.toString());
            Files.write(Places.OUT.resolve("packages"), new TreeSet<>(Project.of(kind).install()));
            if (Files.exists(Places.PROJECT.resolve(".tenon/fetch-tools"))) {
                Plugins.fetch();
            }
        } catch (Stop stop) {
            System.err.println(stop.getMessage());
            System.exit(stop.status);
        }
    }

    /** Tells the user something beside the verdict. */
    static void note(String sentence) throws IOException {
        Files.writeString(Places.OUT.resolve("notes"), sentence + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }
}
