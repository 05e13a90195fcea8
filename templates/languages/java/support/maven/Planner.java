package tenon.maven;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.MavenExecutionException;
import org.apache.maven.artifact.DependencyResolutionRequiredException;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Before the build: leaves out what is not tests, and tells Surefire which tests to run. */
public final class Planner extends AbstractMavenLifecycleParticipant {
    /** An empty class, for which Surefire fetches all that it needs while it runs no test. */
    static final String PROBE = "TenonProbe";
    /** Plugins that check style or licences, or make documents. */
    private static final String GATES = "(maven-)?(checkstyle|pmd|spotbugs|findbugs|spotless|fmt|formatter|impsort|sortpom|prettier|spring-javaformat"
            + "|apache-rat|license|animal-sniffer|modernizer|japicmp|revapi|dependency-check|javadoc|source|gpg|cyclonedx|spdx)(-maven)?-plugin|forbiddenapis";

    @Override
    public void afterProjectsRead(MavenSession session) {
        List<MavenProject> tested = session.getProjects().stream().filter(Planner::isTested).toList();
        for (MavenProject project : session.getProjects()) {
            for (Plugin plugin : project.getBuildPlugins()) {
                if (plugin.getArtifactId().matches(GATES) && !Exchange.is("isOwnLine")) {
                    plugin.getExecutions().clear();
                } else if (plugin.getArtifactId().equals("jacoco-maven-plugin")) {
                    // Its agent stays, since argLine may name it.
                    plugin.getExecutions().forEach(execution -> execution.getGoals().removeIf(goal -> goal.matches("check|report.*")));
                } else if (plugin.getArtifactId().equals("maven-compiler-plugin")) {
                    plugin.getExecutions().forEach(Planner::allowWarnings);
                } else if (plugin.getArtifactId().equals("maven-surefire-plugin")) {
                    plugin.getExecutions().forEach(execution -> configure(plugin, execution, tested.contains(project)));
                }
            }
        }
        if (session.getProjectDependencyGraph() != null && !tested.isEmpty()) {
            Set<MavenProject> needed = new HashSet<>(tested);
            tested.forEach(project -> needed.addAll(session.getProjectDependencyGraph().getUpstreamProjects(project, true)));
            session.setProjects(session.getProjects().stream().filter(needed::contains).collect(Collectors.toList()));
        }
    }

    @Override
    public void afterSessionEnd(MavenSession session) throws MavenExecutionException {
        try {
            Recorder.recordFailedSuites();
        } catch (IOException | DependencyResolutionRequiredException cause) {
            throw new MavenExecutionException("Tenon could not record the build.", cause);
        }
    }

    private static boolean isTested(MavenProject project) {
        Path folder = project.getBasedir().toPath();
        Path judged = Path.of(Exchange.asked("project").get(0));
        List<String> members = Exchange.asked("members");
        return folder.equals(judged) || folder.startsWith(judged) && (members.isEmpty() || members.stream().anyMatch(folder::startsWith));
    }

    private static Xpp3Dom settingsOf(PluginExecution execution) {
        return execution.getConfiguration() instanceof Xpp3Dom own ? new Xpp3Dom(own) : new Xpp3Dom("configuration");
    }

    /** Warnings and Error Prone are lint, which stubs and mutants set off. */
    private static void allowWarnings(PluginExecution execution) {
        Xpp3Dom settings = settingsOf(execution);
        set(settings, Map.of("failOnWarning", "false"));
        Xpp3Dom arguments = settings.getChild("compilerArgs");
        if (arguments != null) {
            remove(arguments, argument -> String.valueOf(argument.getValue()).matches("(?s)\\s*(-Werror|-Xplugin:ErrorProne.*)"));
        }
        remove(settings, setting -> "-Werror".equals(setting.getValue()));
        execution.setConfiguration(settings);
    }

    private static void configure(Plugin plugin, PluginExecution execution, boolean isTested) {
        Xpp3Dom settings = settingsOf(execution);
        // A reporter of the project's could write display names, or no XML.
        set(settings, Map.of("disableXmlReport", "false"));
        remove(settings, setting -> setting.getName().equals("statelessTestsetReporter"));
        if (!isTested) {
            set(settings, Map.of("skipTests", "true"));
        } else if (Exchange.is("isFetch")) {
            choose(settings, PROBE);
            set(settings, Map.of("testFailureIgnore", "true"));
        } else if (!Exchange.is("isOwnLine")) {
            set(settings, Map.of("testFailureIgnore", String.valueOf(!Exchange.is("failsFast"))));
            // A filter overrides what tells several executions apart, and a suite file.
            boolean canChoose = plugin.getExecutions().size() == 1 && settings.getChild("suiteXmlFiles") == null;
            if (canChoose && !Exchange.asked("filters").isEmpty()) {
                boolean knowsMethods = !String.valueOf(plugin.getVersion()).matches("2\\.(\\d|1[0-8])(\\..*)?");
                choose(settings, Exchange.asked("filters").stream().map(filter -> knowsMethods ? filter : filter.split("#")[0]).distinct().collect(Collectors.joining(",")));
            }
        }
        execution.setConfiguration(settings);
    }

    private static void choose(Xpp3Dom settings, String tests) {
        set(settings, Map.of("test", tests, "failIfNoTests", "false", "failIfNoSpecifiedTests", "false"));
    }

    private static void set(Xpp3Dom settings, Map<String, String> values) {
        values.forEach((name, value) -> {
            Xpp3Dom setting = new Xpp3Dom(name);
            setting.setValue(value);
            remove(settings, old -> old.getName().equals(name));
            settings.addChild(setting);
        });
    }

    private static void remove(Xpp3Dom settings, Predicate<Xpp3Dom> isUnwanted) {
        for (int index = settings.getChildCount() - 1; index >= 0; index--) {
            if (isUnwanted.test(settings.getChild(index))) {
                settings.removeChild(index);
            }
        }
    }
}
