package tenon;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Properties;
import java.util.stream.Collectors;

/** A properties file, in which a list has one item a line. The driver and the build tools talk through these. */
final class Fields {
    private final Properties values = new Properties();

    /** A file that does not exist has no fields. */
    static Fields read(Path file) {
        Fields fields = new Fields();
        if (Files.exists(file)) {
            try (InputStream input = Files.newInputStream(file)) {
                fields.values.load(input);
            } catch (IOException cause) {
                throw new UncheckedIOException(cause);
            }
        }
        return fields;
    }

    void write(Path file) throws IOException {
        Files.createDirectories(file.getParent());
        try (OutputStream output = Files.newOutputStream(file)) {
            values.store(output, null);
        }
    }

    Fields with(String name, Object value) {
        Collection<?> items = value instanceof Collection<?> many ? many : List.of(value);
        values.setProperty(name, items.stream().map(String::valueOf).collect(Collectors.joining("\n")));
        return this;
    }

    String text(String name) {
        return values.getProperty(name, "");
    }

    boolean is(String name) {
        return text(name).equals("true");
    }

    List<String> list(String name) {
        return text(name).lines().toList();
    }

    List<Path> paths(String name) {
        return text(name).lines().map(Path::of).toList();
    }
}
