package dev.forebay.gateway.flight;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.forebay.client.Row;
import dev.forebay.model.batch.Allocators;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.flight.Action;
import org.apache.arrow.flight.Criteria;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightInfo;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.PutResult;
import org.apache.arrow.flight.SyncPutListener;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.SmallIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryEncoder;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Arrow's own Flight client, which knows nothing of Forebay. */
class StockClientTest {
    @RegisterExtension
    static final TestServer SERVER = new TestServer();

    private final BufferAllocator allocator = Allocators.root();
    private final FlightClient stock = FlightClient.builder(
                    allocator, Location.forGrpcInsecure(TestServer.HOST, SERVER.port()))
            .build();

    @BeforeEach
    void createTable() {
        SERVER.client().execute("DROP TABLE IF EXISTS t");
        SERVER.client().execute("CREATE TABLE t (id BIGINT, city VARCHAR, note VARCHAR)");
    }

    @AfterEach
    void close() throws InterruptedException {
        stock.close();
        allocator.close();
    }

    @Test
    void putsItsOwnSchemaByPathAndGetsTheTableBack() throws Exception {
        try (VarCharVector cities = new VarCharVector("city", allocator);
                SmallIntVector ids = new SmallIntVector("ID", allocator);
                SyncPutListener answers = new SyncPutListener()) {
            cities.setSafe(0, "Oslo".getBytes(UTF_8));
            cities.setValueCount(1);
            ids.setSafe(0, 7);
            ids.setValueCount(1);
            Dictionary dictionary = new Dictionary(cities, new DictionaryEncoding(3, false, null));
            try (FieldVector encoded = (FieldVector) DictionaryEncoder.encode(cities, dictionary)) {
                FlightClient.ClientStreamListener put = stock.startPut(
                        FlightDescriptor.path("t"),
                        VectorSchemaRoot.of(encoded, ids),
                        new DictionaryProvider.MapDictionaryProvider(dictionary),
                        answers);
                put.putNext();
                put.putNext();
                put.completed();
                try (PutResult answer = answers.read()) {
                    ArrowBuf text = answer.getApplicationMetadata();
                    assertThat(UTF_8.decode(text.nioBuffer()).toString()).isEqualTo("{\"rows\":2}");
                }
                put.getResult();
            }
        }
        FlightInfo table = stock.getInfo(FlightDescriptor.path("default", "t"));
        assertThat(stock.listFlights(Criteria.ALL)).contains(table);
        assertThat(stock.getSchema(table.getDescriptor()).getSchema().getFields())
                .hasSize(3);
        assertThat(read(table.getEndpoints().get(0).getTicket()))
                .containsExactly("{id=7, city=Oslo, note=NULL}", "{id=7, city=Oslo, note=NULL}");
    }

    @Test
    void readsBySimpleTickets() throws Exception {
        assertThat(read(ticket("{'sql': 'INSERT INTO t (id) VALUES (1), (2)'}")))
                .hasSizeLessThan(2);
        assertThat(read(ticket("{'sql': 'SELECT max(id) AS top FROM t'}"))).containsExactly("{top=2}");
        assertThat(
                        read(
                                ticket(
                                        "{'scan': 't', 'columns': ['id'], 'filters': [{'column': 'id', 'operator': 'less', 'values': [2]}]}")))
                .containsExactly("{id=1}");
        assertThat(read(ticket("{'subscribe': 't', 'from': 'earliest', 'columns': ['_op']}")))
                .containsExactly("{_op=insert}", "{_op=insert}");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "SELECT 1|must be a JSON object",
                "{}|needs one of the fields",
                "{'scan': 't', 'limit': 1}|Unknown field 'limit'",
                "{'scan': 7}|Field 'scan' of the request must be text",
                "{'scan': 't', 'filters': [{'column': 'id', 'operator': 'like'}]}|must be one of",
                "{'load': 't'}|the command of a DoPut"
            })
    void aBadTicketIsExplained(String text, String message) {
        assertThatThrownBy(() -> read(ticket(text))).hasMessageContaining(message);
    }

    @Test
    void aLongErrorIsCutToWhatAStockClientTakes() {
        assertThatThrownBy(() -> read(ticket("{'sql': 'SELECT error(repeat(chr(8364), 9000))'}")))
                .hasMessageEndingWith("€€€...");
    }

    @Test
    void whatIsNotSupportedIsRefusedByName() {
        assertThatThrownBy(() -> stock.doAction(new Action("vacuum")).next())
                .hasMessage("Action 'vacuum' is not supported");
        assertThatThrownBy(() -> stock.getInfo(FlightDescriptor.command(new byte[] {10})))
                .hasMessageContaining("Only a path or a command of Flight SQL");
    }

    @Test
    void aLoadThatJustEndsStoresNothing() {
        try (BigIntVector ids = new BigIntVector("id", allocator);
                SyncPutListener answers = new SyncPutListener()) {
            ids.setSafe(0, 1);
            ids.setValueCount(1);
            FlightClient.ClientStreamListener put = stock.startPut(
                    FlightDescriptor.command("{\"load\": \"t\"}".getBytes(UTF_8)), VectorSchemaRoot.of(ids), answers);
            put.putNext();
            put.completed();
            assertThatThrownBy(put::getResult).hasMessageContaining("ended without the message 'commit'");
        }
        assertThat(SERVER.count("t")).isZero();
    }

    private static Ticket ticket(String singleQuotedJson) {
        return new Ticket(singleQuotedJson.replace('\'', '"').getBytes(UTF_8));
    }

    private List<String> read(Ticket ticket) throws Exception {
        List<String> rows = new ArrayList<>();
        try (FlightStream stream = stock.getStream(ticket)) {
            while (stream.next()) {
                Row.listOf(stream.getRoot()).forEach(row -> rows.add(row.toString()));
            }
        }
        return rows;
    }
}
