package dev.forebay.model.table;

/**
 * Where a table's Hudi files are, if not in its own folder of the warehouse.
 *
 * @param adopted true while Forebay only reads and follows the table, and changes no byte of it
 */
public record TableHome(String uri, boolean adopted) {}
