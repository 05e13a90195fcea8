package tenon;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The steps of steps.sh that need a virtual machine. */
public final class Steps {
    public static void main(String[] args) throws Exception {
        Project project = Project.of(Files.readString(Places.SCRATCH.resolve("kind")));
        List<String> rest = List.of(args).subList(1, args.length);
        if (args[0].equals("own_test")) {
            System.exit(project.testWith(rest.get(0)));
        }
        boolean passed = switch (args[0]) {
            case "build" -> project.build();
            case "lint" -> project.lint();
            case "test" -> project.test(Request.ofArguments(rest));
            case "server" -> Server.serve(project);
            default -> useProduct(args[0], project.compile());
        };
        System.exit(passed ? 0 : 1);
    }

    private static boolean useProduct(String step, Optional<Project.Product> compiled) throws Exception {
        if (compiled.isEmpty()) {
            return false;
        }
        Project.Product product = compiled.get();
        Files.writeString(Places.SCRATCH.resolve("class-path"), Javac.joined(product.classPath()));
        ClassLoader loader = loader(product.classPath());
        if (step.equals("load")) {
            for (String name : classNames(product.classes())) {
                Class.forName(name, true, loader);
            }
        }
        return !step.equals("main") || findMain(classNames(product.classes()), loader);
    }

    private static boolean findMain(List<String> classes, ClassLoader loader) throws Exception {
        String named = Pom.in(Places.PROJECT).map(Pom::mainClass).orElse("");
        for (String name : classes.stream().sorted(Comparator.comparing(name -> !name.equals(named))).toList()) {
            if (Arrays.stream(Class.forName(name, false, loader).getDeclaredMethods()).anyMatch(method -> method.getName().equals("main"))) {
                Files.writeString(Places.SCRATCH.resolve("main-class"), name);
                return true;
            }
        }
        System.err.println("This project has no entry point. Add a main method, or set run in .tenon/project.toml.");
        return false;
    }

    /** Loads the project and its libraries afresh. Only what the driver has is shared with earlier runs. */
    static URLClassLoader loader(List<Path> classPath) throws IOException {
        List<URL> places = new ArrayList<>();
        for (Path place : classPath) {
            places.add(place.toUri().toURL());
        }
        return new URLClassLoader(places.toArray(URL[]::new), Steps.class.getClassLoader());
    }

    static List<String> classNames(List<Path> folders) throws IOException {
        List<String> names = new ArrayList<>();
        for (Path folder : folders) {
            // A hyphen marks module-info, and the other versions in META-INF.
            Tree.files(folder).stream().map(path -> folder.relativize(path).toString()).filter(path -> path.matches("[^-]*\\.class"))
                    .forEach(path -> names.add(path.replaceFirst("\\.class$", "").replace(File.separatorChar, '.')));
        }
        return names;
    }
}
