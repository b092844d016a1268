package dev.forebay.client.parquet;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;

/**
 * One field of a Parquet schema, with the levels by which its rows are put together.
 *
 * @param definition the level from which the field is not NULL
 * @param repetition the level of the nearest repeated field, which may be this one
 * @param slotDefinition the level from which that repeated field has an element, and so this field a slot in Arrow
 * @param firstLeaf the index of its first column in a row group
 */
record SchemaNode(
        SchemaElement element,
        List<SchemaNode> children,
        int definition,
        int repetition,
        int slotDefinition,
        int firstLeaf) {
    private static final int MAX_DEPTH = 100;

    static SchemaNode rootOf(List<SchemaElement> schema) {
        Iterator<SchemaElement> elements = schema.iterator();
        return new SchemaNode(elements.next(), List.of(), 0, 0, 0, 0).withChildren(elements, 0);
    }

    Optional<SchemaNode> child(String name) {
        return children.stream()
                .filter(child -> child.element.getName().equals(name))
                .findFirst();
    }

    boolean isRepeated() {
        return element.getRepetition_type() == FieldRepetitionType.REPEATED;
    }

    private int leaves() {
        return children.isEmpty()
                ? 1
                : children.stream().mapToInt(SchemaNode::leaves).sum();
    }

    private SchemaNode withChildren(Iterator<SchemaElement> following, int depth) {
        if (depth > MAX_DEPTH) {
            throw new IllegalArgumentException("its schema is nested too deeply");
        }
        List<SchemaNode> found = new ArrayList<>();
        int leaf = firstLeaf;
        for (int i = 0; i < element.getNum_children(); i++) {
            SchemaElement next = following.next();
            boolean repeated = next.getRepetition_type() == FieldRepetitionType.REPEATED;
            int defined = definition + (next.getRepetition_type() == FieldRepetitionType.REQUIRED ? 0 : 1);
            SchemaNode child = new SchemaNode(
                            next,
                            List.of(),
                            defined,
                            repetition + (repeated ? 1 : 0),
                            repeated ? defined : slotDefinition,
                            leaf)
                    .withChildren(following, depth + 1);
            found.add(child);
            leaf += child.leaves();
        }
        return new SchemaNode(element, found, definition, repetition, slotDefinition, firstLeaf);
    }
}
