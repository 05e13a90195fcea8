package tenon;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tenon.Command.Ran;

/** {@code gradle test}, with Tenon's script from the folder {@code gradle}. */
final class Gradle extends BuildTool {
    private static final Path CACHED_HOME = Places.CACHE.resolve("gradle");
    /** Gradle writes to its home even when offline, so each workspace has one. */
    private static final Path HOME = Places.SCRATCH.resolve("gradle");
    private static final Path JARS = Path.of("caches/modules-2/files-2.1");

    private final Path top = Places.upwards().stream().filter(folder -> has(folder, "settings")).findFirst().orElse(Places.PROJECT);

    static boolean isIn(Path folder) {
        return has(folder, "build") || has(folder, "settings");
    }

    private static boolean has(Path folder, String script) {
        return Files.exists(folder.resolve(script + ".gradle")) || Files.exists(folder.resolve(script + ".gradle.kts"));
    }

    @Override
    String name() {
        return "Gradle";
    }

    @Override
    List<String> programNames() {
        return List.of("gradle", "gradlew");
    }

    @Override
    Path top() {
        return top;
    }

    @Override
    boolean isBuildFile(String path) {
        return path.matches(".*\\.(gradle|gradle\\.kts|lockfile|versions\\.toml)|(.*/)?(gradle\\.properties|versions\\.(props|lock))|(gradle|buildSrc|build-logic)/.*");
    }

    @Override
    void findProgram() throws IOException {
        Optional<Path> users = Command.find("gradle");
        String address = Fields.read(top.resolve("gradle/wrapper/gradle-wrapper.properties")).text("distributionUrl");
        String version = address.replaceFirst(".*gradle-(.*)-(bin|all)\\.zip", "$1");
        boolean usersWillDo = address.isEmpty() || users.filter(program -> isVersion(program, version)).isPresent();
        Optional<Path> wrapped = usersWillDo ? Optional.empty() : wrappersGradle(version);
        String lacking = address.isEmpty() ? "This project has no Gradle wrapper" : "Gradle " + version + ", which the project's wrapper names, could not be fetched";
        if (!usersWillDo && wrapped.isEmpty()) {
            installed.with("note", lacking + ", so yours is used.");
        }
        installed.with("program", wrapped.or(() -> users)
                .orElseThrow(() -> Stop.notSetUp(lacking + ", and Gradle is not installed. Install it, and try again.")));
    }

    private static boolean isVersion(Path program, String version) {
        return Files.exists(program.getParent().resolveSibling("lib").resolve("gradle-launcher-" + version + ".jar"));
    }

    /** Has the wrapper download its distribution, which later steps call directly. */
    private Optional<Path> wrappersGradle(String version) throws IOException {
        if (downloaded(version).isEmpty()) {
            new Command().add(Places.JDK.resolve("bin/java"), proxyOptions(), "-cp", "gradle/wrapper/gradle-wrapper.jar", "org.gradle.wrapper.GradleWrapperMain", "--version")
                    .set("GRADLE_USER_HOME", CACHED_HOME).in(top).quietly();
        }
        return downloaded(version);
    }

    private static Optional<Path> downloaded(String version) throws IOException {
        return Tree.files(CACHED_HOME.resolve("wrapper")).stream().filter(file -> file.endsWith("bin/gradle") && isVersion(file, version)).findFirst();
    }

    /** Java does not read the usual variables. */
    private static List<String> proxyOptions() {
        List<String> options = new ArrayList<>();
        for (String scheme : List.of("http", "https")) {
            variable(scheme + "_proxy").map(address -> URI.create(address.contains("://") ? address : "http://" + address)).ifPresent(proxy -> {
                options.add("-D" + scheme + ".proxyHost=" + proxy.getHost());
                options.add("-D" + scheme + ".proxyPort=" + (proxy.getPort() < 0 ? 80 : proxy.getPort()));
            });
        }
        variable("no_proxy").map(hosts -> Stream.of(hosts.split(" *, *")).map(host -> host.replaceFirst("^\\.", "*.")).collect(Collectors.joining("|")))
                .ifPresent(hosts -> options.add("-Dhttp.nonProxyHosts=" + hosts));
        return options;
    }

    private static Optional<String> variable(String name) {
        return Stream.of(name, name.toUpperCase(Locale.ROOT)).map(System::getenv).filter(value -> value != null && !value.isBlank()).findFirst();
    }

    private Command gradle(Path home) throws IOException {
        String jdks = Places.listed("TENON_VERSIONS").stream().map(Path::toString).collect(Collectors.joining(","));
        return new Command().add(installed.text("program"), "--no-daemon", "--console=plain", "--init-script", Places.SUPPORT.resolve("gradle/init.gradle"))
                .add("-Dorg.gradle.configuration-cache=false", "-Dorg.gradle.unsafe.configuration-cache=false", "-Dorg.gradle.unsafe.isolated-projects=false")
                .add("-Dorg.gradle.vfs.watch=false", "-Dorg.gradle.welcome=never", "-Pkotlin.compiler.execution.strategy=in-process")
                .add("-Porg.gradle.java.installations.paths=" + jdks)
                .set("GRADLE_USER_HOME", home);
    }

    @Override
    Ran fetch() throws IOException {
        Command command = gradle(CACHED_HOME).add(proxyOptions(), "--continue", "test");
        return asking(new Fields().with("project", Places.PROJECT).with("isFetch", true), command).quietly();
    }

    /** Where the user's Gradle stands in for the wrapper's, a script that fails may be right. */
    @Override
    boolean isProjectsFault(Ran fetched) {
        return installed.text("note").isEmpty() && fetched.says("Could not find [\\w.-]+:[\\w.-]+:[\\w.-]+(?<!-SNAPSHOT)\\.\n") && !fetched.says("file:.*\\.m2");
    }

    @Override
    void prepareWorkspace() throws IOException {
        List<Path> large = Stream.of(JARS.toString(), "wrapper", "jdks", "daemon").map(CACHED_HOME::resolve).toList();
        Tree.copy(CACHED_HOME, Tree.emptied(HOME), folder -> !large.contains(folder));
        Files.createDirectories(HOME.resolve(JARS).getParent());
        Files.createSymbolicLink(HOME.resolve(JARS), Files.createDirectories(CACHED_HOME.resolve(JARS)));
        if (Files.exists(CACHED_HOME.resolve("jdks"))) {
            Files.createSymbolicLink(HOME.resolve("jdks"), CACHED_HOME.resolve("jdks"));
        }
        Files.writeString(HOME.resolve("gradle.properties"), "org.gradle.cache.cleanup=false\n");
    }

    @Override
    Command offline() throws IOException {
        return gradle(HOME).add("--offline");
    }

    @Override
    Command compileCommand(boolean withTests) throws IOException {
        return offline().add(withTests ? "testClasses" : "classes");
    }

    @Override
    Command testCommand(List<String> filters) throws IOException {
        Command command = offline().add("test");
        filters.forEach(filter -> command.add("--tests", "*" + (filter.contains("#") ? filter.replace('#', '.') : filter + "*")));
        return command;
    }
}
