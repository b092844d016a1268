package dev.forebay.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.forebay.model.batch.Allocators;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.batch.BatchStream;
import dev.forebay.model.batch.JsonRows;
import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableId;
import dev.forebay.model.table.TableName;
import dev.forebay.model.table.TableSpec;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** What the tests of this module share: tables from short descriptions, and loaded rows as JSON arrays. */
abstract class Loading {
    final BufferAllocator allocator = Allocators.root();

    @TempDir
    Path scratch;

    @AfterEach
    void nothingIsLeftBehind() {
        allocator.close();
        assertThat(scratch).isEmptyDirectory();
    }

    /** Each column is a name, a space and a type that is not nested, or a list of one. */
    static TableDefinition table(String... columns) {
        return table(Map.of(), Stream.of(columns).map(Loading::column).toList());
    }

    static TableDefinition table(Map<String, String> options, List<TableSpec.ColumnSpec> columns) {
        return new TableSpec(TableName.of("t"), columns, List.of(), List.of(), options).define(new TableId(1));
    }

    static TableSpec.ColumnSpec column(String description) {
        int space = description.lastIndexOf(' ');
        return new TableSpec.ColumnSpec(description.substring(0, space), type(description.substring(space + 1)), true);
    }

    private static ColumnType type(String name) {
        Matcher decimal = Pattern.compile("DECIMAL\\((\\d+),(\\d+)\\)").matcher(name);
        if (decimal.matches()) {
            return new ColumnType.Decimal(Integer.parseInt(decimal.group(1)), Integer.parseInt(decimal.group(2)));
        }
        return name.endsWith("[]")
                ? new ColumnType.ListOf(type(name.substring(0, name.length() - 2)))
                : ColumnType.Scalar.valueOf(name);
    }

    /** From pairs such as {@code decimal=comma}, with spaces between them. */
    static ReadOptions flags(String pairs) {
        return ReadOptions.ofFlags(Stream.of(pairs.split(" "))
                .filter(pair -> pair.contains("="))
                .collect(Collectors.toMap(pair -> pair.split("=", 2)[0], pair -> pair.split("=", 2)[1])));
    }

    RowFile file(String text) {
        return file(text.getBytes(UTF_8));
    }

    RowFile file(byte[] bytes) {
        return RowFile.of(new ByteArrayInputStream(bytes), "input", scratch);
    }

    /** Closes the file. Each row ends in its delete flag. */
    List<String> load(TableDefinition table, RowFile file) {
        List<String> rows = new ArrayList<>();
        try (file;
                BatchStream batches = file.read(table, allocator)) {
            while (batches.next()) {
                assertThat(batches.batch().getSchema()).isEqualTo(ArrowSchemas.forWrite(table));
                rows.addAll(rows(batches.batch()));
            }
        }
        return rows;
    }

    AbstractThrowableAssert<?, ?> assertRefused(TableDefinition table, RowFile file) {
        return assertThatThrownBy(() -> load(table, file))
                .isInstanceOfSatisfying(
                        ForebayException.class,
                        error -> assertThat(error.code().kind()).isEqualTo(ErrorCode.Kind.USER));
    }

    static List<String> rows(VectorSchemaRoot batch) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JsonGenerator json = JsonRows.generator(bytes)) {
            JsonRows rows = new JsonRows(batch);
            for (int row = 0; row < batch.getRowCount(); row++) {
                rows.writeArray(json, row);
                json.writeRaw('\n');
            }
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return bytes.toString(UTF_8).lines().toList();
    }

    static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(plain);
        }
        return bytes.toByteArray();
    }
}
