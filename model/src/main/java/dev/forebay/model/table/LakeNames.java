package dev.forebay.model.table;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Turns any names into ones that Avro accepts and that Hudi does not keep for itself. */
public final class LakeNames {
    private LakeNames() {}

    /** One lake name for each name. A name that is legal already stays as it is. */
    public static List<String> assign(List<String> names) {
        Set<String> taken = new HashSet<>();
        names.stream().filter(name -> legal(name).equals(name)).forEach(name -> taken.add(Names.fold(name)));
        List<String> assigned = new ArrayList<>();
        for (String name : names) {
            String legal = legal(name);
            String candidate = legal;
            for (int n = 2; !legal.equals(name) && !taken.add(Names.fold(candidate)); n++) {
                candidate = legal + "_" + n;
            }
            assigned.add(candidate);
        }
        return assigned;
    }

    private static String legal(String name) {
        String plain = name.replaceAll("[^A-Za-z0-9_]", "_");
        String folded = Names.fold(plain);
        boolean reserved = folded.startsWith("_hoodie_") || folded.startsWith("_forebay_");
        return reserved || Character.isDigit(plain.charAt(0)) ? "c" + plain : plain;
    }
}
