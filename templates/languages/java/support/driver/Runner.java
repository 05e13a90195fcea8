package tenon;

import java.util.List;
import java.util.function.Predicate;

/** A test framework. Each is in the folder {@code runners}, and is compiled against the project's own version of it. */
interface Runner {
    void run(List<Class<?>> classes, Predicate<TestId> isWanted, Report report) throws Exception;

    static Runner named(String name) throws ReflectiveOperationException {
        return (Runner) Class.forName("tenon." + name).getDeclaredConstructor().newInstance();
    }
}
