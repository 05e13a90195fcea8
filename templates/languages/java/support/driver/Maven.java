package tenon;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tenon.Command.Ran;

/** {@code mvn test}, with Tenon's extension from the folder {@code maven}. */
final class Maven extends BuildTool {
    private static final Path REPOSITORY = Places.CACHE.resolve("repository");
    private static final Path OFFLINE_SETTINGS = Places.SCRATCH.resolve("settings.xml");
    /** For a project that refuses the user's Maven, and has no wrapper to name another. */
    private static final String RECENT = "3.9.11";

    private final Path top = findTop();

    /** A module needs its siblings, so the build starts from the highest pom that lists it. */
    private static Path findTop() {
        Stream<Pom> above = Places.upwards().stream().flatMap(folder -> Pom.in(folder).stream());
        return above.filter(pom -> pom.withModules().stream().anyMatch(module -> module.folder().equals(Places.PROJECT)))
                .map(Pom::folder).reduce((lower, higher) -> higher).orElse(Places.PROJECT);
    }

    @Override
    String name() {
        return "Maven";
    }

    @Override
    List<String> programNames() {
        return List.of("mvn", "mvnw");
    }

    @Override
    Path top() {
        return top;
    }

    @Override
    boolean isBuildFile(String path) {
        return path.matches("(.*/)?(pom[^/]*\\.xml|\\.mvn/.*)");
    }

    @Override
    public List<String> install() throws IOException {
        Pom.in(top).ifPresent(pom -> pom.withModules().forEach(Pom::checkLocalPlaces));
        return super.install();
    }

    static Path usersMaven() throws IOException {
        return Command.find("mvn").orElseThrow(() -> Stop.notSetUp("This project needs Maven, which is not installed. Install it, and try again."));
    }

    static Command online(Path program) {
        Command command = new Command().add(program, "--batch-mode", "--no-transfer-progress", "--update-snapshots", "-Dmaven.repo.local=" + REPOSITORY);
        for (String kind : List.of("settings", "global-settings")) {
            Path file = Places.HOME.resolve(kind + ".xml");
            command.add(Files.exists(file) ? List.of("--" + kind, file) : List.of());
        }
        return command.set("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -Xss8m " + System.getenv().getOrDefault("MAVEN_OPTS", ""));
    }

    /** A goal of the dependency plugin, away from the project's folder. */
    static Command dependencyGoal(String goal) throws IOException {
        return online(usersMaven()).add("--quiet", "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:" + goal).in(Places.HOME);
    }

    @Override
    void findProgram() throws IOException {
        Path program = wrappersMaven().orElse(usersMaven());
        Path extension = Places.SCRATCH.resolve("driver").toRealPath().resolve("extension");
        if (!Files.exists(extension)) {
            Path part = Tree.emptied(extension.resolveSibling("extension-part"));
            List<Path> sources = Tree.files(Places.SUPPORT.resolve("maven")).stream().filter(file -> file.toString().endsWith(".java")).toList();
            if (!Javac.compile(sources, Tree.files(program.getParent().resolveSibling("lib")), part, List.of("-proc:none", "-nowarn", "--release", "17"))) {
                throw Stop.notSetUp("Tenon's extension does not compile with the Maven at " + program + ". Use Maven 3.6.3 or later.");
            }
            Tree.copy(Places.SUPPORT.resolve("maven/components.xml"), part.resolve("META-INF/plexus/components.xml"), folder -> true);
            Files.move(part, extension);
        }
        installed.with("program", program).with("extension", extension).with("goal", "test");
    }

    private Optional<Path> wrappersMaven() throws IOException {
        String address = Fields.read(top.resolve(".mvn/wrapper/maven-wrapper.properties")).text("distributionUrl");
        Matcher named = Pattern.compile("apache-maven-([0-9][\\w.-]*)-bin\\.").matcher(address);
        if (!named.find()) {
            return Optional.empty();
        }
        Optional<Path> program = download(named.group(1));
        if (program.isEmpty()) {
            installed.with("note", "Maven " + named.group(1) + ", which the project's wrapper names, could not be fetched, so yours is used.");
        }
        return program;
    }

    /** Maven is a package like any other, so it comes through the user's mirror. */
    private static Optional<Path> download(String version) throws IOException {
        Path home = Places.CACHE.resolve("apache-maven-" + version);
        if (!Files.exists(home)) {
            Path part = Tree.emptied(Places.CACHE.resolve("maven-part"));
            if (!dependencyGoal("copy").add("-Dartifact=org.apache.maven:apache-maven:" + version + ":zip:bin", "-DoutputDirectory=" + part).quietly().ok()) {
                return Optional.empty();
            }
            new Command().add(Places.JDK.resolve("bin/jar"), "--extract", "--file", Tree.files(part).get(0)).in(part).quietly();
            Path unpacked = part.resolve(home.getFileName());
            unpacked.resolve("bin/mvn").toFile().setExecutable(true, false);
            Files.move(unpacked, home);
            Tree.remove(part);
        }
        return Optional.of(home.resolve("bin/mvn"));
    }

    @Override
    Ran fetch() throws IOException {
        Ran ran = fetchForSomeGoal();
        Optional<Path> newer = !ran.ok() && ran.says("RequireMavenVersion|requires Maven version") ? download(RECENT) : Optional.empty();
        if (newer.isPresent()) {
            installed.with("program", newer.get()).with("note", "The project needs another Maven than yours, so Maven " + RECENT + " is used.");
            ran = fetchForSomeGoal();
        }
        if (!ran.ok() && ran.says(COMPILE_ERROR)) {
            // An edit may mend the code, and the rest of the build must then be there.
            fetch(installed.text("goal"), "-Dmaven.compiler.failOnError=false", "--fail-never");
        }
        return ran;
    }

    /** A module may need another's jar, which only packaging makes. That goal is taken if the build gets further with it. */
    private Ran fetchForSomeGoal() throws IOException {
        Ran ran = fetch(installed.text("goal"));
        if (ran.ok() || installed.text("goal").equals("package") || Pom.in(top).filter(pom -> pom.withModules().size() > 1).isEmpty()) {
            return ran;
        }
        int suites = Build.read(EXCHANGE).suites().size();
        Ran packaged = fetch("package");
        if (!packaged.ok() && Build.read(EXCHANGE).suites().size() <= suites) {
            return ran;
        }
        installed.with("goal", "package");
        return packaged;
    }

    private Ran fetch(String... words) throws IOException {
        Command command = online(Path.of(installed.text("program"))).add(extension(), List.of(words)).in(top);
        return asking(new Fields().with("project", Places.PROJECT).with("isFetch", true), command).quietly();
    }

    private String extension() {
        return "-Dmaven.ext.class.path=" + installed.text("extension");
    }

    /** A snapshot that no registry has may be in the user's own repository, which the sandbox does not show. */
    @Override
    boolean isProjectsFault(Ran fetched) {
        return fetched.says("Non-parseable POM|Malformed POM|is missing\\. @")
                || fetched.says("Could not find artifact|was not found in") && !fetched.says("(find artifact|\\[ERROR].*: )\\S+-SNAPSHOT (in|was not)");
    }

    /** Maven files version lists under a mirror's name. Later steps get those names, and nothing else of the user's settings. */
    @Override
    void prepareWorkspace() throws IOException {
        StringBuilder mirrors = new StringBuilder();
        for (String name : List.of("settings.xml", "global-settings.xml")) {
            for (Xml mirror : Xml.read(Places.HOME.resolve(name)).map(settings -> settings.all("mirrors/mirror")).orElse(List.of())) {
                List<String> parts = Stream.of("id", "mirrorOf").map(part -> mirror.text(part).replace("&", "&amp;").replace("<", "&lt;")).toList();
                mirrors.append("<mirror><id>%s</id><mirrorOf>%s</mirrorOf><url>https://offline.invalid</url></mirror>".formatted(parts.toArray()));
            }
        }
        Files.writeString(OFFLINE_SETTINGS, "<settings><mirrors>" + mirrors + "</mirrors></settings>");
    }

    @Override
    Command offline() {
        return new Command().add(installed.text("program"), "--batch-mode", "--offline", "--global-settings", OFFLINE_SETTINGS, extension())
                .add("-Dmaven.repo.local=" + REPOSITORY, "-Daether.syncContext.named.factory=rwlock-local", "-Daether.syncContext.named.nameMapper=gav")
                // Maven refuses a file that it noted as coming from a repository which these settings lack.
                .add("-Daether.enhancedLocalRepository.trackingFilename=untracked", "-Daether.lrm.enhanced.trackingFilename=untracked")
                .set("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -Xss8m -XX:+UseSerialGC").in(top);
    }

    @Override
    Command compileCommand(boolean withTests) {
        return offline().add(installed.text("goal").equals("package") ? List.of("package", "-DskipTests") : withTests ? "test-compile" : "compile");
    }

    /** The extension applies the filters, since it can tell which version of Surefire reads them. */
    @Override
    Command testCommand(List<String> filters) {
        return offline().add(installed.text("goal"));
    }
}
