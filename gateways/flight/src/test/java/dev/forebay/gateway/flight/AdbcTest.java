package dev.forebay.gateway.flight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import dev.forebay.model.batch.ArrowSchemas;
import dev.forebay.model.table.ColumnType;
import dev.forebay.model.value.VectorValues;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.arrow.adbc.core.AdbcConnection;
import org.apache.arrow.adbc.core.AdbcDatabase;
import org.apache.arrow.adbc.core.AdbcDriver;
import org.apache.arrow.adbc.core.AdbcStatement;
import org.apache.arrow.adbc.core.BulkIngestMode;
import org.apache.arrow.adbc.driver.flightsql.FlightSqlDriver;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.sql.FlightSqlClient;
import org.apache.arrow.flight.sql.impl.FlightSql;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementIngest.TableDefinitionOptions;
import org.apache.arrow.flight.sql.impl.FlightSql.CommandStatementIngest.TableDefinitionOptions.TableExistsOption;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The stock ADBC driver for Java, and Arrow's own client for the calls that no driver makes. */
class AdbcTest {
    @RegisterExtension
    static final TestServer SERVER = new TestServer();

    private final BufferAllocator allocator = new RootAllocator();
    private AdbcDatabase database;
    private AdbcConnection connection;
    private FlightClient flight;
    private FlightSqlClient client;
    private VectorSchemaRoot people;

    @BeforeEach
    void connect() throws Exception {
        database = new FlightSqlDriver(allocator)
                .open(Map.of(AdbcDriver.PARAM_URI.getKey(), "grpc+tcp://127.0.0.1:" + SERVER.port()));
        connection = database.connect();
        flight = FlightClient.builder(allocator, Location.forGrpcInsecure(TestServer.HOST, SERVER.port()))
                .build();
        client = new FlightSqlClient(flight);
        people = VectorSchemaRoot.create(
                new Schema(List.of(
                        ArrowSchemas.field("id", ColumnType.Scalar.INTEGER),
                        ArrowSchemas.field("name", ColumnType.Scalar.VARCHAR))),
                allocator);
        fill(2);
    }

    @AfterEach
    void disconnect() throws Exception {
        people.close();
        client.close();
        connection.close();
        database.close();
        allocator.close();
    }

    @Test
    void arrowGoesInAndComesOut() throws Exception {
        try (AdbcStatement ingest = connection.bulkIngest("people", BulkIngestMode.CREATE)) {
            ingest.bind(people);
            ingest.executeUpdate();
        }
        try (AdbcStatement query = connection.createStatement()) {
            query.setSqlQuery("SELECT name FROM people WHERE id >= ? AND name <> ?");
            query.prepare();
            assertThat(query.getParameterSchema().getFields()).hasSize(2);
            fill(1);
            query.bind(people);
            try (AdbcStatement.QueryResult result = query.executeQuery()) {
                assertThat(text(result.getReader())).isEqualTo("name\no'1\n");
            }
            fill(2);
            query.bind(people);
            assertThatThrownBy(query::executeQuery).hasMessageContaining("More than one row of parameters");
        }
        try (AdbcStatement delete = connection.createStatement()) {
            delete.setSqlQuery("DELETE FROM people WHERE id = 0");
            assertThat(delete.executeSchema().getFields()).isEmpty();
            assertThat(delete.executeUpdate().getAffectedRows()).isEqualTo(1);
        }
    }

    @Test
    void metadataNamesTheServerAndItsTables() throws Exception {
        client.executeUpdate("CREATE TABLE listed (some_column INT)");
        // Not through ADBC's getInfo, which clears the server's answer before it reads it.
        assertThat(read(client.getSqlInfo(new int[] {FlightSql.SqlInfo.FLIGHT_SQL_SERVER_NAME_VALUE, 99_999})))
                .isEqualTo("info_name\tvalue\n0\tForebay\n");
        // For columns it needs a class that the JDBC driver, which is also on this class path, has in a shaded form.
        try (ArrowReader objects =
                connection.getObjects(AdbcConnection.GetObjectsDepth.TABLES, null, null, "listed", null, null)) {
            assertThat(text(objects)).contains("default", "listed");
        }
        assertThat(read(client.getXdbcTypeInfo(java.sql.Types.DECIMAL)))
                .contains("DECIMAL\t3\t38")
                .doesNotContain("VARCHAR");
    }

    @Test
    void anIngestCreatesOrAppendsAsItIsAsked() {
        assertThat(ingest(TableExistsOption.TABLE_EXISTS_OPTION_FAIL)).isEqualTo(2);
        assertThat(ingest(TableExistsOption.TABLE_EXISTS_OPTION_APPEND)).isEqualTo(2);
        assertThatThrownBy(() -> ingest(TableExistsOption.TABLE_EXISTS_OPTION_FAIL))
                .hasMessageContaining("exists already");
        assertThatThrownBy(() -> ingest(TableExistsOption.TABLE_EXISTS_OPTION_REPLACE))
                .hasMessageContaining("Replacing a table is not supported");
        assertThat(SERVER.count("\"in.gested\"")).isEqualTo(4);
    }

    @Test
    void aWriteRunsOnceHoweverOftenItsTicketIsRead() throws Exception {
        client.executeUpdate("CREATE TABLE ticketed (n INT)");
        FlightInfo insert = client.execute("INSERT INTO ticketed VALUES (1)");
        FlightInfo query = client.execute("FROM ticketed");
        read(insert);
        read(insert);
        assertThat(read(query)).isEqualTo("n\n1\n");

        client.executeUpdate("ALTER TABLE ticketed RENAME n TO m");
        assertThatThrownBy(() -> read(query)).hasMessageContaining("columns changed after it was described");
    }

    @Test
    void whatIsNotSupportedIsRefusedByName() {
        assertThatThrownBy(client::beginTransaction).hasMessageContaining("'BeginTransaction' is not supported");
        assertThatThrownBy(() -> client.execute("SELECT 1", new FlightSqlClient.Transaction(new byte[1])))
                .hasMessageContaining("A transaction is not supported");
        assertThatThrownBy(() -> client.executeSubstrait(new FlightSqlClient.SubstraitPlan(new byte[0], "1")))
                .hasMessageContaining("CommandStatementSubstraitPlan is not supported");
        byte[] forged = Any.pack(FlightSql.CommandPreparedStatementQuery.newBuilder()
                        .setPreparedStatementHandle(ByteString.copyFromUtf8("{}"))
                        .build())
                .toByteArray();
        assertThatThrownBy(() -> flight.getInfo(FlightDescriptor.command(forged)))
                .hasMessageContaining("not one that this server gave out");
    }

    private void fill(int rows) {
        people.allocateNew();
        for (int row = 0; row < rows; row++) {
            VectorValues.write(people.getVector(0), ColumnType.Scalar.INTEGER, row, row);
            VectorValues.write(people.getVector(1), ColumnType.Scalar.VARCHAR, row, "o'" + row);
        }
        people.setRowCount(rows);
    }

    private long ingest(TableExistsOption ifExists) {
        TableDefinitionOptions options = TableDefinitionOptions.newBuilder()
                .setIfExists(ifExists)
                .setIfNotExist(TableDefinitionOptions.TableNotExistOption.TABLE_NOT_EXIST_OPTION_CREATE)
                .build();
        return client.executeIngest(
                people, new FlightSqlClient.ExecuteIngestOptions("in.gested", options, null, null, null));
    }

    private String read(FlightInfo info) throws Exception {
        try (FlightStream stream = client.getStream(info.getEndpoints().get(0).getTicket())) {
            StringBuilder text = new StringBuilder();
            while (stream.next()) {
                text.append(stream.getRoot().contentToTSVString());
            }
            return text.toString();
        }
    }

    private static String text(ArrowReader reader) throws IOException {
        StringBuilder text = new StringBuilder();
        VectorSchemaRoot batch = reader.getVectorSchemaRoot();
        while (reader.loadNextBatch()) {
            text.append(batch.contentToTSVString());
        }
        return text.toString();
    }
}
