package dev.forebay.client.parquet;

import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.LakeNames;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.BitVectorHelper;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.parquet.format.ConvertedType;

/** Puts one field's vector together from the levels and values of the columns beneath it. */
final class FieldReader {
    private final SchemaNode node;
    private final List<FieldReader> children;
    private final boolean isList;
    /** The first column beneath the field. Any would tell where the field is NULL and where its lists end. */
    private final LeafReader leaf;

    private FieldReader(SchemaNode node, List<FieldReader> children, boolean isList, LeafReader leaf) {
        this.node = node;
        this.children = children;
        this.isList = isList;
        this.leaf = leaf;
    }

    /** Empty unless the field holds the type in the lake's form. */
    static Optional<FieldReader> of(SchemaNode node, ColumnType type) {
        if (node.isRepeated()) {
            return Optional.empty();
        }
        if (type instanceof ColumnType.ListOf list) {
            // In the old form with two levels, the repeated field is the element itself, and has one of these names.
            return repeatedIn(node, ConvertedType.LIST, 1)
                    .filter(repeated -> !repeated.element().getName().matches("(?s)array|.*_tuple"))
                    .flatMap(repeated ->
                            parent(node, true, List.of(of(repeated.children().get(0), list.element()))));
        }
        if (type instanceof ColumnType.MapOf map) {
            return repeatedIn(node, ConvertedType.MAP, 2).flatMap(entry -> {
                List<Optional<FieldReader>> pair = List.of(
                        ofLeaf(entry.children().get(0), map.key(), true),
                        of(entry.children().get(1), map.value()));
                return parent(node, true, List.of(parent(entry, false, pair)));
            });
        }
        if (type instanceof ColumnType.StructOf struct) {
            List<String> names = LakeNames.assign(
                    struct.members().stream().map(ColumnType.Member::name).toList());
            return parent(
                    node,
                    false,
                    IntStream.range(0, names.size())
                            .mapToObj(i -> node.child(names.get(i))
                                    .flatMap(member ->
                                            of(member, struct.members().get(i).type())))
                            .toList());
        }
        return ofLeaf(node, type, false);
    }

    Stream<LeafReader> leaves() {
        return children.isEmpty() ? Stream.of(leaf) : children.stream().flatMap(FieldReader::leaves);
    }

    /** Gives the vector the rows that the leaves have read last, and tells how many slots it then has. */
    int load(FieldVector vector, BufferAllocator allocator) throws IOException {
        List<ArrowBuf> buffers = new ArrayList<>(3);
        try {
            ArrowBuf validity = allocator.buffer(leaf.entries / Byte.SIZE + Long.BYTES);
            buffers.add(validity);
            int slots = writeValidity(validity);
            int nulls = BitVectorHelper.getNullCount(validity, slots);
            int childSlots = slots;
            if (isList) {
                buffers.add(allocator.buffer(Integer.BYTES * (slots + 1L)));
                childSlots = writeOffsets(buffers.get(1));
            } else if (children.isEmpty()) {
                check(slots - nulls == leaf.values.count());
                leaf.values.spread(validity, slots, vector instanceof BitVector, allocator, buffers);
            }
            vector.loadFieldBuffers(new ArrowFieldNode(slots, nulls), buffers);
            for (int i = 0; i < children.size(); i++) {
                check(children.get(i).load(vector.getChildrenFromFields().get(i), allocator) == childSlots);
            }
            return slots;
        } finally {
            buffers.forEach(ArrowBuf::close);
        }
    }

    /** The vectors are later read by their addresses, so columns that disagree must not get that far. */
    private static void check(boolean agree) throws IOException {
        if (!agree) {
            throw new IOException("the levels of its columns disagree");
        }
    }

    private int writeValidity(ArrowBuf validity) {
        if (leaf.node.repetition() == 0 && leaf.values.count() == leaf.entries) {
            validity.setOne(0L, validity.capacity());
            return leaf.entries;
        }
        int[] definitions = leaf.definitions;
        int present = node.definition();
        int slots = 0;
        long word = 0;
        for (int entry = 0; entry < leaf.entries; entry++) {
            if (beginsSlot(node, entry)) {
                word |= (definitions[entry] >= present ? 1L : 0) << slots;
                if (++slots % Long.SIZE == 0) {
                    validity.setLong(slots / Byte.SIZE - Long.BYTES, word);
                    word = 0;
                }
            }
        }
        validity.setLong((long) (slots / Long.SIZE) * Long.BYTES, word);
        return slots;
    }

    /** Gives the number of elements. */
    private int writeOffsets(ArrowBuf offsets) {
        SchemaNode element = children.get(0).node;
        long slot = 0;
        int elements = 0;
        for (int entry = 0; entry < leaf.entries; entry++) {
            if (beginsSlot(node, entry)) {
                offsets.setInt(Integer.BYTES * slot++, elements);
            }
            elements += beginsSlot(element, entry) ? 1 : 0;
        }
        offsets.setInt(Integer.BYTES * slot, elements);
        return elements;
    }

    private boolean beginsSlot(SchemaNode field, int entry) {
        return leaf.repetitions[entry] <= field.repetition() && leaf.definitions[entry] >= field.slotDefinition();
    }

    private static Optional<FieldReader> ofLeaf(SchemaNode node, ColumnType type, boolean isKey) {
        LeafType stored = new LeafType(node.element(), type, isKey);
        return node.children().isEmpty() && stored.fits()
                ? Optional.of(new FieldReader(node, List.of(), false, new LeafReader(node, stored)))
                : Optional.empty();
    }

    private static Optional<FieldReader> parent(SchemaNode node, boolean isList, List<Optional<FieldReader>> children) {
        List<FieldReader> found = children.stream().flatMap(Optional::stream).toList();
        return found.size() == children.size()
                ? Optional.of(new FieldReader(node, found, isList, found.get(0).leaf))
                : Optional.empty();
    }

    private static Optional<SchemaNode> repeatedIn(SchemaNode node, ConvertedType meaning, int fields) {
        return node.element().getConverted_type() == meaning && node.children().size() == 1
                ? Optional.of(node.children().get(0))
                        .filter(child -> child.isRepeated() && child.children().size() == fields)
                : Optional.empty();
    }
}
