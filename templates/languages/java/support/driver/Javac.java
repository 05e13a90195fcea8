package tenon;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** The compiler, in this virtual machine, where it stays warm. */
final class Javac {
    private Javac() {}

    static String joined(Collection<Path> classPath) {
        return classPath.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    }

    static boolean compile(List<Path> sources, Collection<Path> classPath, Path target, List<String> more) throws IOException {
        return compile(sources, classPath, target, more, new PrintWriter(System.err, true, StandardCharsets.UTF_8));
    }

    static boolean compileQuietly(List<Path> sources, Collection<Path> classPath, Path target, List<String> more) throws IOException {
        return compile(sources, classPath, target, more, new StringWriter());
    }

    private static boolean compile(List<Path> sources, Collection<Path> classPath, Path target, List<String> more, Writer errors) throws IOException {
        Files.createDirectories(target);
        if (sources.isEmpty()) {
            return true;
        }
        List<String> options = new ArrayList<>(List.of("-d", target.toString(), "-cp", joined(classPath), "-sourcepath", ""));
        options.addAll(more);
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
            return compiler.getTask(errors, files, null, options, null, files.getJavaFileObjectsFromPaths(sources)).call();
        } catch (RuntimeException refused) {
            errors.append(refused.getMessage()).append('\n').flush();
            return false;
        }
    }
}
