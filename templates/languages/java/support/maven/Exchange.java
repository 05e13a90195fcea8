package tenon.maven;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** The folder in which the driver leaves its request, and reads what the build did. A list has one item a line. */
final class Exchange {
    private static final Path FOLDER = Path.of(System.getenv("TENON_EXCHANGE"));
    private static final Properties REQUEST = new Properties();

    static {
        try (InputStream input = Files.newInputStream(FOLDER.resolve("request"))) {
            REQUEST.load(input);
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    private Exchange() {}

    static List<String> asked(String name) {
        return REQUEST.getProperty(name, "").lines().toList();
    }

    static boolean is(String name) {
        return asked(name).contains("true");
    }

    /** Writes a file of lists into a new folder, and gives that. The folders' names keep their order. */
    static synchronized Path write(String kind, Map<String, List<?>> lists) throws IOException {
        Path folder = Files.createDirectory(FOLDER.resolve("%05d".formatted(FOLDER.toFile().list().length)));
        Properties fields = new Properties();
        lists.forEach((name, items) -> fields.setProperty(name, String.join("\n", items.stream().map(String::valueOf).toList())));
        try (OutputStream output = Files.newOutputStream(folder.resolve(kind))) {
            fields.store(output, null);
        }
        return folder;
    }
}
