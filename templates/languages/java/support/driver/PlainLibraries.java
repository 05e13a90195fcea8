package tenon;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Has Maven work out a plain project's class paths. None of the project's code runs, so the shared cache will do. */
final class PlainLibraries {
    private static final Pattern LISTED = Pattern.compile(":(compile|provided|runtime|test):(/.*?\\.jar)");

    /** Each jar, with its scope. */
    private final Map<Path, String> jars = new LinkedHashMap<>();

    /** The jars for {@code compile}, {@code runtime} and {@code test}, and in {@code junit} all that runs tests. */
    static Fields of(Optional<Pom> pom) throws IOException {
        Path known = Places.SCRATCH.resolve("driver").toRealPath().resolve("libraries-" + Tree.key(pom.map(Pom::libraries).orElse("")));
        if (!Files.exists(known)) {
            // Others may be doing the same. Each makes a whole folder, and then names it in one step.
            Path folder = Files.createTempDirectory(known.getParent(), "runner-");
            Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
            new PlainLibraries().resolve(pom.isPresent(), folder).write(folder.resolve("libraries"));
            Files.move(folder.resolve("libraries"), known, StandardCopyOption.ATOMIC_MOVE);
        }
        return Fields.read(known);
    }

    private Fields resolve(boolean hasPom, Path runner) throws IOException {
        // In a folder of its own, Maven finds no .mvn folder to obey.
        Path pom = Places.HOME.resolve("pom.xml");
        if (hasPom) {
            add(Files.copy(Path.of("pom.xml"), pom), false);
        }
        String lacking = lackingJunit();
        if (!lacking.isEmpty()) {
            String head = "<modelVersion>4.0.0</modelVersion><groupId>local</groupId><artifactId>runner</artifactId><version>1</version>";
            add(Files.writeString(pom, "<project>" + head + "<dependencies>" + lacking + "</dependencies></project>"), true);
        }
        List<Path> junit = new ArrayList<>(jars.keySet().stream().filter(jar -> jar.toString().matches(".*/(junit|opentest4j|apiguardian|hamcrest)/.*")).toList());
        junit.add(runner);
        if (!Replay.compileRunner("PlatformRunner", junit, runner)) {
            throw Stop.notSetUp("Tenon's runner does not compile with this version of JUnit. Use JUnit 5.4 or later.");
        }
        return new Fields().with("compile", inScope("compile|provided")).with("runtime", inScope("compile|runtime|provided"))
                .with("test", jars.keySet()).with("junit", junit);
    }

    private List<Path> inScope(String scopes) {
        return jars.keySet().stream().filter(jar -> jars.get(jar).matches(scopes)).toList();
    }

    private void add(Path pom, boolean isForTests) throws IOException {
        Path list = Places.HOME.resolve("resolved");
        Command.Ran ran = Maven.dependencyGoal("list").add("--file", pom, "-DoutputAbsoluteArtifactFilename", "-DoutputFile=" + list).quietly();
        if (!ran.ok()) {
            throw Stop.broken(ran.output());
        }
        for (Matcher line = LISTED.matcher(Files.readString(list)); line.find();) {
            jars.putIfAbsent(Path.of(line.group(2)), isForTests ? "test" : line.group(1));
        }
    }

    /** What Surefire adds to a project that lacks it. */
    private String lackingJunit() {
        String jupiter = versionOf("junit-jupiter-api").orElse("5.11.4");
        return unlessPresent("platform", "junit-platform-launcher", versionOf("junit-platform-commons").orElse("1.11.4"))
                + unlessPresent("jupiter", versionOf("junit-jupiter-api").isPresent() ? "junit-jupiter-engine" : "junit-jupiter", jupiter);
    }

    private String unlessPresent(String group, String name, String version) {
        return versionOf(name).isPresent() ? ""
                : "<dependency><groupId>org.junit.%s</groupId><artifactId>%s</artifactId><version>%s</version></dependency>".formatted(group, name, version);
    }

    private Optional<String> versionOf(String name) {
        return jars.keySet().stream().map(Path::getParent).filter(folder -> folder.getParent().endsWith(name)).map(folder -> folder.getFileName().toString()).findFirst();
    }
}
