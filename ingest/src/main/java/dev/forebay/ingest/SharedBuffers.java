package dev.forebay.ingest;

import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;

/** Lets two vectors of one layout hold the same memory. Their allocators must have the same root. */
final class SharedBuffers {
    private SharedBuffers() {}

    static void share(FieldVector source, FieldVector target) {
        target.loadFieldBuffers(
                new ArrowFieldNode(source.getValueCount(), source.getNullCount()), source.getFieldBuffers());
        List<FieldVector> children = source.getChildrenFromFields();
        for (int i = 0; i < children.size(); i++) {
            share(children.get(i), target.getChildrenFromFields().get(i));
        }
    }
}
