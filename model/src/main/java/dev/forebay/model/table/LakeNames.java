package dev.forebay.model.table;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Turns any names into ones that Avro accepts and that Hudi does not keep for itself. */
public final class LakeNames {
    private LakeNames() {}

    /** One lake name for each name. A name that is legal already stays as it is. */
    public static List<String> assign(List<String> names) {
        Set<String> taken = new HashSet<>();
        names.stream().filter(LakeNames::isLegal).forEach(name -> taken.add(Names.fold(name)));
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

    /** A lake name for one more column. */
    static String free(String name, List<String> taken) {
        Set<String> folded = taken.stream().map(Names::fold).collect(Collectors.toSet());
        String candidate = legal(name);
        for (int n = 2; folded.contains(Names.fold(candidate)); n++) {
            candidate = legal(name) + "_" + n;
        }
        return candidate;
    }

    static boolean isLegal(String name) {
        return legal(name).equals(name);
    }

    private static String legal(String name) {
        String plain = name.replaceAll("[^A-Za-z0-9_]", "_");
        String folded = Names.fold(plain);
        boolean reserved = folded.startsWith("_hoodie_") || folded.startsWith("_forebay_");
        return reserved || Character.isDigit(plain.charAt(0)) ? "c" + plain : plain;
    }
}
