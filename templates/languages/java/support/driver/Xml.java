package tenon;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** An element of an XML file. */
record Xml(Element element) {
    /** Nothing, if the file is missing or malformed, or has a DOCTYPE, which could name other files and hosts. */
    static Optional<Xml> read(Path file) {
        try {
            DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
            factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
            DocumentBuilder parser = factory.newDocumentBuilder();
            parser.setErrorHandler(new DefaultHandler());
            return Optional.of(new Xml(parser.parse(file.toFile()).getDocumentElement()));
        } catch (IOException | ParserConfigurationException | SAXException unreadable) {
            return Optional.empty();
        }
    }

    String name() {
        return element.getTagName();
    }

    String text() {
        return element.getTextContent().trim();
    }

    /** The elements at a path such as {@code build/plugins/*}. */
    List<Xml> all(String path) {
        String[] steps = path.split("/", 2);
        NodeList nodes = element.getChildNodes();
        return IntStream.range(0, nodes.getLength())
                .mapToObj(nodes::item)
                .filter(node -> node instanceof Element && (steps[0].equals("*") || node.getNodeName().equals(steps[0])))
                .map(node -> new Xml((Element) node))
                .flatMap(child -> (steps.length == 1 ? List.of(child) : child.all(steps[1])).stream())
                .toList();
    }

    List<String> texts(String path) {
        return all(path).stream().map(Xml::text).toList();
    }

    /** The text of the first, or none. */
    String text(String path) {
        return texts(path).stream().findFirst().orElse("");
    }
}
