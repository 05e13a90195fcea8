package tenon;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** A pom.xml as it is written, before Maven applies its parents and profiles. */
record Pom(Path folder, Xml xml) {
    /** Elements that describe a project, and change no build. */
    private static final Set<String> DESCRIBING = Set.of("modelVersion", "groupId", "artifactId", "version", "name", "description", "url",
            "inceptionYear", "organization", "licenses", "developers", "contributors", "scm", "issueManagement", "ciManagement");
    private static final String PLAIN_PROPERTY =
            "maven\\.compiler\\.(release|source|target)|project\\.(build\\.source|reporting\\.output)Encoding|exec\\.mainClass|.+[.-]version";

    static Optional<Pom> in(Path folder) {
        return Xml.read(folder.resolve("pom.xml")).map(xml -> new Pom(folder, xml));
    }

    /** This, and the modules that it lists at any depth and in any profile. */
    List<Pom> withModules() {
        List<Pom> found = new ArrayList<>(List.of(this));
        for (int next = 0; next < found.size(); next++) {
            Pom pom = found.get(next);
            for (String module : pom.inAnyProfile("modules/module")) {
                Path place = pom.folder.resolve(module).normalize();
                Path home = Files.isRegularFile(place) ? place.getParent() : place;
                if (found.stream().noneMatch(known -> known.folder.equals(home))) {
                    in(home).ifPresent(found::add);
                }
            }
        }
        return found;
    }

    private List<String> inAnyProfile(String path) {
        return Stream.concat(xml.texts(path).stream(), xml.texts("profiles/profile/" + path).stream()).toList();
    }

    /** Maven goes on to the registry when one of these places is not there, and could find a stranger's package. */
    void checkLocalPlaces() {
        List<String> places = new ArrayList<>(xml.texts("parent/relativePath"));
        places.addAll(xml.texts("modules/module"));
        places.addAll(xml.texts("dependencies/dependency/systemPath"));
        Stream.of("repositories/repository/url", "pluginRepositories/pluginRepository/url")
                .flatMap(path -> xml.texts(path).stream())
                .filter(url -> url.startsWith("file:") || url.startsWith("${project.baseUri}"))
                .forEach(places::add);
        for (String written : places) {
            String place = written.replaceFirst("^(file:/*)?\\$\\{(project\\.basedir|project\\.baseUri|basedir)}/?", "./").replaceFirst("^file:(//)?", "");
            Path path = folder.resolve(place).normalize();
            if (place.contains("${") || Files.exists(path)) {
                continue;
            }
            String needs = Places.PROJECT.relativize(folder.resolve("pom.xml")) + " needs " + place;
            throw path.startsWith(Places.ROOT)
                    ? Stop.broken(needs + ", which is not among the project's files. Check the path, and .gitignore.")
                    : Stop.notSetUp(needs + ", which is outside the folder that Tenon was given. Put it inside that folder.");
        }
    }

    /** Whether {@code mvn test} would only compile the usual folders and run JUnit Jupiter. Anything unknown makes it false. */
    boolean isPlain() {
        boolean hasSettings = Stream.of("maven.config", "jvm.config", "extensions.xml")
                .anyMatch(name -> Places.upwards().stream().anyMatch(above -> Files.exists(above.resolve(".mvn/" + name))));
        boolean isModular = Stream.of("main", "test").anyMatch(set -> Files.exists(folder.resolve("src/" + set + "/java/module-info.java")));
        List<String> libraries = xml.texts("dependencies/dependency/artifactId");
        return !hasSettings && !isModular
                && xml.all("*").stream().allMatch(Pom::isPlainSection)
                && libraries.stream().anyMatch(name -> name.matches("junit-jupiter(-api|-engine)?"))
                && libraries.stream().noneMatch(name -> name.matches("junit|testng"))
                && compilerOptions().stream().allMatch(option -> option.matches("--?[a-z]+|[0-9.]+"))
                && compilesOnThisJdk()
                // Older Mavens default to plugins that know neither `release` nor JUnit 5.
                && pluginVersion("maven-surefire-plugin").matches("(2\\.22|[3-9])\\..*")
                && (xml.text("properties/maven.compiler.release").isEmpty() || pluginVersion("maven-compiler-plugin").matches("3\\.([6-9]|\\d\\d)\\..*"));
    }

    private static boolean isPlainSection(Xml section) {
        return switch (section.name()) {
            case "packaging" -> section.text().equals("jar");
            case "properties" -> section.all("*").stream().allMatch(Pom::isPlainProperty);
            case "dependencies" -> section.all("dependency/systemPath").isEmpty();
            case "dependencyManagement" -> section.all("dependencies/dependency/systemPath").isEmpty();
            case "build" -> section.all("*").stream().allMatch(part -> part.name().matches("plugins|finalName"))
                    && section.all("plugins/plugin").stream().allMatch(Pom::isPlainPlugin);
            default -> DESCRIBING.contains(section.name());
        };
    }

    private static boolean isPlainProperty(Xml property) {
        return property.name().matches(PLAIN_PROPERTY) && (!property.name().endsWith("Encoding") || property.text().equalsIgnoreCase("UTF-8"));
    }

    /** A plugin with no executions does not run before packaging, unless it is one of the three that always do. */
    private static boolean isPlainPlugin(Xml plugin) {
        boolean alwaysRuns = plugin.text("artifactId").matches("maven-(compiler|surefire|resources)-plugin");
        return plugin.all("*").stream().allMatch(part -> part.name().matches("groupId|artifactId|version") || !alwaysRuns && part.name().equals("configuration"));
    }

    private String pluginVersion(String name) {
        Stream<Xml> plugins = xml.all("build/plugins/plugin").stream().filter(plugin -> plugin.text("artifactId").equals(name));
        return plugins.map(plugin -> plugin.text("version")).findFirst().orElse("");
    }

    private boolean compilesOnThisJdk() {
        List<String> options = compilerOptions();
        String level = options.get(options.size() - 1);
        return level.matches("[0-9]{1,3}") && Integer.parseInt(level) <= Runtime.version().feature();
    }

    List<String> compilerOptions() {
        String release = xml.text("properties/maven.compiler.release");
        return release.isEmpty()
                ? List.of("-source", xml.text("properties/maven.compiler.source"), "-target", xml.text("properties/maven.compiler.target"))
                : List.of("--release", release);
    }

    /** All that decides a plain pom's libraries, so that projects which differ in little but their names share them. */
    String libraries() {
        String text = xml.all("*").stream().filter(section -> section.name().startsWith("dependenc")).map(Pom::outline).toList().toString();
        return text.contains("${") ? outline(xml) : text;
    }

    private static String outline(Xml element) {
        List<Xml> parts = element.all("*");
        return element.name() + (parts.isEmpty() ? "=" + element.text() : parts.stream().map(Pom::outline).toList());
    }

    /** The class that a property or a plugin names as the program, or none. */
    String mainClass() {
        return Stream.of("properties/exec.mainClass", "build/plugins/plugin/configuration/mainClass", "build/plugins/plugin/configuration/archive/manifest/mainClass")
                .flatMap(path -> xml.texts(path).stream()).findFirst().orElse("");
    }
}
