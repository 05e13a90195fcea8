package tenon;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;

/** Reads what other classes are compiled against: a class file's members, and the constants that they would copy. */
final class Outline {
    private static final int PRIVATE_OR_SYNTHETIC = 0x1002;

    private final DataInputStream input;
    private final Object[] pool;
    private final Set<String> members = new TreeSet<>();

    private record Reference(int index) {}

    static Set<String> of(Path classFile) throws IOException {
        return new Outline(Files.readAllBytes(classFile)).members;
    }

    private Outline(byte[] bytes) throws IOException {
        input = new DataInputStream(new ByteArrayInputStream(bytes));
        input.skipBytes(8);
        pool = new Object[input.readUnsignedShort()];
        for (int index = 1; index < pool.length; index++) {
            int tag = input.readUnsignedByte();
            pool[index] = switch (tag) {
                case 1 -> input.readUTF();
                case 5, 6 -> input.readLong();
                case 7, 8, 16, 19, 20 -> new Reference(input.readUnsignedShort());
                case 15 -> input.skipBytes(3);
                default -> input.readInt();
            };
            // A long or a double takes two places.
            index += tag == 5 || tag == 6 ? 1 : 0;
        }
        members.add(input.readUnsignedShort() + " " + constant() + " extends " + constant());
        for (int count = input.readUnsignedShort(); count > 0; count--) {
            members.add("implements " + constant());
        }
        // The fields, and then the methods.
        readMembers();
        readMembers();
    }

    private Object constant() throws IOException {
        Object value = pool[input.readUnsignedShort()];
        return value instanceof Reference reference ? pool[reference.index] : value;
    }

    private void readMembers() throws IOException {
        for (int count = input.readUnsignedShort(); count > 0; count--) {
            int flags = input.readUnsignedShort();
            String member = flags + " " + constant() + " " + constant();
            for (int attributes = input.readUnsignedShort(); attributes > 0; attributes--) {
                Object name = constant();
                int length = input.readInt();
                if (name.equals("ConstantValue") || name.equals("Signature")) {
                    member += " " + constant();
                } else {
                    input.skipBytes(length);
                }
            }
            if ((flags & PRIVATE_OR_SYNTHETIC) == 0) {
                members.add(member);
            }
        }
    }
}
