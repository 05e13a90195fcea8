package tenon;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Fetches the plugins that the commands in a new project's README need, by running those on a project of Tenon's own. */
final class Plugins {
    private Plugins() {}

    static void fetch() throws IOException {
        Path folder = Tree.emptied(Places.HOME.resolve("sample"));
        Files.copy(Places.SUPPORT.resolve("maven/sample.xml"), folder.resolve("pom.xml"));
        write(folder.resolve("src/main/java/Main.java"), "public class Main { public static void main(String[] args) {} }");
        write(folder.resolve("src/test/java/MainTest.java"), "class MainTest { @org.junit.jupiter.api.Test void runs() {} }");
        if (Maven.online(Maven.usersMaven()).add("test", "exec:java", "-Dexec.mainClass=Main").in(folder).quietly().ok()) {
            Files.writeString(Places.SCRATCH.resolve("driver/plugins-fetched"), "");
        }
        Tree.remove(folder);
    }

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }
}
