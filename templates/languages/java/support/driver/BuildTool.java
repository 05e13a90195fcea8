package tenon;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import tenon.Command.Ran;

/** What Maven and Gradle share: fetch once for each state of the build's files, then test offline. */
abstract class BuildTool implements Project {
    /** Holds the {@code request} to Tenon's extension or script, and the {@link Build} that it writes. */
    static final Path EXCHANGE = Places.SCRATCH.resolve("exchange");
    private static final Path INSTALLED = Places.SCRATCH.resolve("installed");
    private static final String WRONG_JDK = "release version \\S+ not supported|[Ii]nvalid (source|target) release|Unsupported class file major version"
            + "|UnsupportedClassVersionError|RequireJavaVersion|has wrong version|(Source|Target) option \\S+ is no longer supported"
            + "|requires (at least )?JVM|compatible with JVM runtime version|No matching toolchains|Cannot find a Java installation";
    static final String COMPILE_ERROR = "COMPILATION ERROR|Compilation failure|Compilation failed|Compilation error";

    /** What the install found: the tool's {@code program}, the {@code jdk}, the {@code packages} and the tool's own fields. */
    Fields installed = Fields.read(INSTALLED);

    abstract String name();

    /** The top of the whole build, which may be above the project. */
    abstract Path top();

    /** Whether a file, by its path from the top, can change what the build needs. */
    abstract boolean isBuildFile(String path);

    /** Gets the tool itself, and notes it in {@link #installed}. */
    abstract void findProgram() throws IOException;

    /** Builds with the network, and runs none of the project's tests. */
    abstract Ran fetch() throws IOException;

    /** Whether a fetch failed for a reason that would stop the project's own command too. */
    abstract boolean isProjectsFault(Ran fetched);

    /** Gives this workspace what the tool needs to run with a cache that it cannot write. */
    abstract void prepareWorkspace() throws IOException;

    /** The tool, with no goal yet. */
    abstract Command offline() throws IOException;

    abstract Command compileCommand(boolean withTests) throws IOException;

    abstract Command testCommand(List<String> filters) throws IOException;

    /** The program's name and its wrapper's. */
    abstract List<String> programNames();

    @Override
    public List<String> install() throws IOException {
        Stop.unlessCacheIsOwn();
        Files.createDirectories(Places.CACHE);
        // Neither tool's cache is safe to share between sandboxes while it is written.
        try (FileChannel lock = FileChannel.open(Places.CACHE.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            lock.lock();
            Path known = Places.CACHE.resolve("installs").resolve(stateOfBuild());
            installed = Fields.read(known);
            if (!Stream.of("program", "jdk").allMatch(field -> installed.paths(field).stream().anyMatch(Files::exists))) {
                installed = new Fields();
                findProgram();
                if (fetchAndClean()) {
                    installed.write(known);
                }
            }
            prepareWorkspace();
        }
        installed.write(INSTALLED);
        Files.writeString(Places.SCRATCH.resolve("jdk"), installed.text("jdk"));
        for (String note : installed.list("note")) {
            Install.note(note);
        }
        return installed.list("packages");
    }

    private String stateOfBuild() throws IOException {
        StringBuilder state = new StringBuilder(Places.SCRATCH.resolve("driver").toRealPath() + " " + top().relativize(Places.PROJECT));
        state.append(Command.find(programNames().get(0)));
        Set<String> sourceSets = new TreeSet<>();
        for (Path file : Tree.inputs(top())) {
            String path = top().relativize(file).toString();
            if (isBuildFile(path)) {
                state.append(path).append(Tree.digest(file));
            } else if (path.matches("(.*/)?src/[^/]+/[^/]+/.*")) {
                // A module's first test, or its first file in another language, brings in more of the tool.
                sourceSets.add(path.replaceFirst("^((?:.*?/)?src/[^/]+/[^/]+)/.*", "$1"));
            }
        }
        return Tree.key(state.append(sourceSets));
    }

    /** Gives whether the fetch was complete. Code that does not compile is for the test step to report. */
    private boolean fetchAndClean() throws IOException {
        Set<Path> before = Set.copyOf(Tree.walk(top(), folder -> true));
        try {
            Ran ran = fetchWithSomeJdk();
            if (!ran.ok() && !ran.says(COMPILE_ERROR)) {
                throw isProjectsFault(ran) ? Stop.broken(errors(ran)) : Stop.notSetUp(errors(ran) + "\n" + name()
                        + " could not build the project in the sandbox. Mend the cause above, or set install and test in .tenon/project.toml.");
            }
            Stream<Path> jars = Build.read(EXCHANGE).sourceSets().stream().flatMap(set -> set.paths("runtime").stream());
            installed.with("packages", jars.filter(jar -> jar.startsWith(Places.CACHE)).map(BuildTool::packageOf).distinct().toList());
            return ran.ok();
        } finally {
            // The workspace must be the same whether or not the cache was warm.
            Tree.removeAllBut(top(), before);
        }
    }

    private Ran fetchWithSomeJdk() throws IOException {
        Ran first = null;
        for (Path jdk : jdks()) {
            installed.with("jdk", jdk);
            Ran ran = fetch();
            if (ran.ok() || !ran.says(WRONG_JDK)) {
                return ran;
            }
            first = first == null ? ran : first;
        }
        throw Stop.notSetUp(errors(first) + "\nNo JDK that Tenon found suits this project. Install the version that it names, and set JAVA_HOME to that.");
    }

    /** The usual JDK, and then the others on which the driver runs. */
    static List<Path> jdks() throws IOException {
        List<Path> found = new ArrayList<>(List.of(Places.JDK.toRealPath()));
        for (Path jdk : Places.listed("TENON_VERSIONS")) {
            boolean isNewEnough = Fields.read(jdk.resolve("release")).text("JAVA_VERSION").matches("\"(1[7-9]|[2-9]\\d).*");
            if (isNewEnough && Files.exists(jdk.resolve("bin/javac")) && !found.contains(jdk.toRealPath())) {
                found.add(jdk.toRealPath());
            }
        }
        return found;
    }

    /** Maven keeps a jar in {@code name/version}, and Gradle in {@code name/version/hash}. */
    static String packageOf(Path jar) {
        Path version = jar.getParent().getFileName().toString().matches("\\p{XDigit}{30,}") ? jar.getParent().getParent() : jar.getParent();
        return version.getParent().getFileName() + " " + version.getFileName();
    }

    /** The part of the tool's output that says what went wrong. */
    static String errors(Ran ran) {
        List<String> lines = ran.output().lines().dropWhile(line -> !line.matches("\\[ERROR].*|\\* What went wrong:"))
                .takeWhile(line -> !line.matches("\\* Try:|.*To see the full stack trace.*")).limit(30).toList();
        List<String> all = ran.output().lines().toList();
        return String.join("\n", lines.isEmpty() ? all.subList(Math.max(0, all.size() - 30), all.size()) : lines);
    }

    /** Readies a command that runs the tool, with a request for Tenon's extension or script. */
    Command asking(Fields request, Command command) throws IOException {
        request.write(Tree.emptied(EXCHANGE).resolve("request"));
        Path jdk = Path.of(installed.text("jdk"));
        return command.set("TENON_EXCHANGE", EXCHANGE).set("JAVA_HOME", jdk).set("PATH", jdk.resolve("bin") + File.pathSeparator + System.getenv("PATH"));
    }

    /** A request that tests only the project's part of the build, or the members of that which a change can affect. */
    static Fields request() {
        return new Fields().with("project", Places.PROJECT).with("members", Places.listed("TENON_MEMBERS"));
    }

    @Override
    public Optional<Product> compile() throws IOException {
        if (!succeeds(compileCommand(false))) {
            return Optional.empty();
        }
        List<Fields> sets = Build.read(EXCHANGE).sourceSets().stream().filter(set -> !set.is("isTest")).toList();
        List<Path> classes = sets.stream().flatMap(set -> set.paths("classes").stream()).filter(path -> path.startsWith(Places.PROJECT)).toList();
        Stream<Path> libraries = sets.stream().flatMap(set -> Stream.concat(set.paths("runtime").stream(), set.paths("classPath").stream()));
        return Optional.of(new Product(classes, Stream.concat(classes.stream(), libraries).distinct().toList()));
    }

    @Override
    public boolean build() throws IOException {
        return succeeds(compileCommand(true));
    }

    private boolean succeeds(Command command) throws IOException {
        Ran ran = asking(request(), command).quietly();
        System.err.print(ran.ok() ? "" : ran.output());
        return ran.ok();
    }

    @Override
    public boolean test(Request request) throws IOException {
        Recording recording = new Recording(top());
        boolean canReplay = request.failsFast() && recording.serves(request);
        Optional<Boolean> replayed = canReplay ? new Replay(recording, request).run() : Optional.empty();
        if (replayed.isPresent()) {
            return replayed.get();
        }
        // The first mutant pays for a run to replay. So does the next, if the first one failed. Where that run is of an
        // earlier version, the tests that are asked for are the new ones, and a run of those will do.
        boolean wantsRecording = request.failsFast() && (!canReplay || recording.hasMisled());
        Request asked = !wantsRecording ? request : recording.exists() ? new Request(request.tests(), false) : Request.ALL;
        Ran ran = runTests(asked);
        Build build = Build.read(EXCHANGE);
        if (ran.ok() && !asked.filters().isEmpty() && !asked.isAmong(build.results().stream().map(Build.Result::test).toList())) {
            asked = Request.ALL;
            ran = runTests(asked);
            build = Build.read(EXCHANGE);
        }
        if (ran.ok() && (wantsRecording || asked.equals(Request.ALL))) {
            recording.keep(build, asked);
        }
        return report(ran, build, asked.failsFast());
    }

    private Ran runTests(Request request) throws IOException {
        Fields asked = request().with("filters", request.filters()).with("failsFast", request.failsFast());
        return asking(asked, testCommand(request.filters())).aloud();
    }

    @Override
    public int testWith(String line) throws IOException {
        // The line may call the tool or its wrapper, which has no network here. The next step has the real wrapper again.
        Path programs = Tree.emptied(Places.SCRATCH.resolve("programs"));
        List<Path> standIns = new ArrayList<>(List.of(programs.resolve(programNames().get(0))));
        Places.upwards().stream().map(folder -> folder.resolve(programNames().get(1))).filter(Files::exists).forEach(standIns::add);
        for (Path standIn : standIns) {
            Files.deleteIfExists(standIn);
            Files.writeString(standIn, offline().script()).toFile().setExecutable(true);
        }
        Command command = asking(new Fields().with("project", Places.ROOT).with("isOwnLine", true), new Command().add("sh", "-c", line));
        Ran ran = command.set("PATH", programs + File.pathSeparator + command.variables.get("PATH")).aloud();
        Build build = Build.read(EXCHANGE);
        boolean wroteReport = Tree.files(Places.OUT).stream().anyMatch(file -> file.toString().matches(".*\\.(xml|events|tap)"));
        if (wroteReport || build.suites().isEmpty() && !ran.says(COMPILE_ERROR + "|offline mode")) {
            return ran.status();
        }
        return report(ran, build, true) ? 0 : 1;
    }

    /** The tool is told to ignore failing tests unless it {@code stopsAtFailure}, so another status means other trouble. */
    private boolean report(Ran ran, Build build, boolean stopsAtFailure) throws IOException {
        boolean failed = build.failures() > 0;
        boolean finished = ran.ok() || failed && stopsAtFailure;
        boolean crashed = ran.says("The forked VM terminated|error in the forked process|Test Executor \\d+' finished with|Could not (complete execution|stop all services)");
        if (!finished && ran.says(COMPILE_ERROR)) {
            Files.writeString(Places.OUT.resolve("build-failed"), "");
        } else if (!finished && !crashed && !failed) {
            Files.writeString(Places.OUT.resolve("not-set-up"), errors(ran) + "\n" + name()
                    + " stopped in the sandbox, which has no network. Mend the cause above, or set install and test in .tenon/project.toml.");
        }
        for (int index = 0; index < build.suites().size(); index++) {
            Build.Suite suite = build.suites().get(index);
            try (Report report = new Report(Places.OUT.resolve("suite-%04d.events".formatted(index)), Places.PROJECT, suite.fields().paths("folders"))) {
                suite.results().forEach(result -> report.result(result.test(), result.outcome(), result.message()));
                if (suite.isWhole()) {
                    report.end();
                }
            }
        }
        try (Report whole = new Report(Places.OUT.resolve("report.events"), Places.PROJECT, List.of())) {
            if (finished || failed && !crashed) {
                whole.end();
            }
        }
        return ran.ok() && !failed;
    }
}
