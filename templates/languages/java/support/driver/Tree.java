package tenon;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Lists, copies, removes and compares folders. No link is followed. */
final class Tree {
    private static final Set<String> NOT_INPUT = Set.of(".git", ".gradle", ".kotlin", "node_modules", "target", "build");

    private Tree() {}

    /** All that is in a folder, each folder before its contents. What {@code enters} refuses is left out. */
    static List<Path> walk(Path top, Predicate<Path> enters) throws IOException {
        List<Path> found = new ArrayList<>();
        if (Files.exists(top, LinkOption.NOFOLLOW_LINKS)) {
            Files.walkFileTree(top, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes ignored) {
                    return folder.equals(top) || enters.test(folder) ? visitFile(folder, ignored) : FileVisitResult.SKIP_SUBTREE;
                }

                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes ignored) {
                    found.add(file);
                    return FileVisitResult.CONTINUE;
                }
            });
        }
        Collections.sort(found);
        return found;
    }

    static List<Path> files(Path top) throws IOException {
        return walk(top, folder -> true).stream().filter(Files::isRegularFile).toList();
    }

    /** The files that a build reads. Under {@code src}, a package may have any name. */
    static List<Path> inputs(Path top) throws IOException {
        Predicate<Path> isInput = folder -> !NOT_INPUT.contains(folder.getFileName().toString()) || ("/" + top.relativize(folder)).contains("/src/");
        return walk(top, isInput).stream().filter(Files::isRegularFile).toList();
    }

    /** The digest of each of those. */
    static Map<String, String> digests(Path top) throws IOException {
        Map<String, String> digests = new TreeMap<>();
        for (Path file : inputs(top)) {
            digests.put(file.toString(), digest(file));
        }
        return digests;
    }

    static String digest(Path file) throws IOException {
        return digest(Files.readAllBytes(file));
    }

    /** A name that stands for some text. */
    static String key(Object text) {
        return digest(text.toString().getBytes(StandardCharsets.UTF_8));
    }

    private static String digest(byte[] bytes) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes), 0, 16);
        } catch (NoSuchAlgorithmException impossible) {
            throw new AssertionError(impossible);
        }
    }

    static void copy(Path from, Path to, Predicate<Path> enters) throws IOException {
        for (Path path : walk(from, enters)) {
            Path copy = to.resolve(from.relativize(path));
            Files.createDirectories(Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS) ? copy : copy.getParent());
            if (!Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
                Files.copy(path, copy, StandardCopyOption.REPLACE_EXISTING, StandardCopyOption.COPY_ATTRIBUTES, LinkOption.NOFOLLOW_LINKS);
            }
        }
    }

    static void remove(Path top) throws IOException {
        removeAllBut(top, Set.of());
    }

    static void removeAllBut(Path top, Set<Path> kept) throws IOException {
        List<Path> paths = walk(top, folder -> true);
        Collections.reverse(paths);
        paths.stream().filter(path -> !kept.contains(path)).forEach(path -> path.toFile().delete());
    }

    static Path emptied(Path folder) throws IOException {
        remove(folder);
        return Files.createDirectories(folder);
    }
}
