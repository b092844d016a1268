package dev.forebay.gateway.metastore;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.service.Backend;
import dev.forebay.model.table.TableDefinition;
import dev.forebay.model.table.TableName;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.AddPartitionsRequest;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.GetTableRequest;
import org.apache.hadoop.hive.metastore.api.InvalidOperationException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.TableMeta;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TIOStreamTransport;
import org.apache.thrift.transport.TTransportException;

/**
 * Makes another metastore agree with the catalog. Each step compares first, so a round that was cut short, or that ran
 * beside another node's, is put right by the next. It touches only entries of this warehouse, and never their files.
 */
final class SyncRound {
    private static final int PARTITIONS_PER_CALL = 500;
    private static final short ALL = -1;

    private final ThriftHiveMetastore.Client hive;
    private final Backend backend;
    private final Places places;
    private final Set<String> problems = new LinkedHashSet<>();

    private interface Step {
        void run() throws TException;
    }

    SyncRound(Socket socket, Backend backend, Places places) throws IOException {
        this.backend = backend;
        this.places = places;
        try {
            hive = new ThriftHiveMetastore.Client(new TBinaryProtocol(new TIOStreamTransport(
                    new BufferedInputStream(socket.getInputStream()),
                    new BufferedOutputStream(socket.getOutputStream()))));
        } catch (TTransportException failure) {
            throw new IOException(failure);
        }
    }

    /** What went wrong with single tables, while the others went on. */
    Set<String> problems() {
        return problems;
    }

    /** Gives whether all of them were dropped. */
    boolean dropThoseGone() throws IOException {
        attempt("the list of tables", () -> {
            for (TableMeta listed : hive.get_table_meta("*", "*", List.of(HiveTables.TYPE))) {
                TableName name = new TableName(listed.getDbName(), listed.getTableName());
                if (HiveTables.COMMENT.equals(listed.getComments())
                        && backend.catalog().find(name).isEmpty()) {
                    Optional<Table> held = find(listed.getDbName(), listed.getTableName());
                    if (held.isPresent() && isOurs(held.get())) {
                        drop(held.get());
                    }
                }
            }
        });
        return problems.isEmpty();
    }

    void update(List<TableDefinition> tables) throws IOException {
        for (TableDefinition table : tables) {
            attempt("table " + table.name(), () -> {
                Table wanted = HiveTables.of(table, places);
                updateTable(wanted);
                if (!table.partitionColumns().isEmpty()) {
                    updatePartitions(wanted, new HivePartitions(table, wanted, backend));
                }
            });
        }
    }

    private void updateTable(Table wanted) throws TException {
        Table held = find(wanted.getDbName(), wanted.getTableName()).orElse(null);
        if (held == null) {
            create(wanted);
        } else if (!isOurs(held)) {
            throw new ForebayException(
                    ErrorCode.ALREADY_EXISTS, "it has a table of that name which is not from this warehouse");
        } else if (!agree(held, wanted, HiveTables.ID_KEY)
                || (!agree(held, wanted, HiveTables.VERSION_KEY) && !alter(held, wanted))) {
            drop(held);
            create(wanted);
        }
    }

    /** False if Hive refuses: it compares types by the columns' places, and lets no partition column change. */
    private boolean alter(Table held, Table wanted) throws TException {
        held.getParameters().keySet().removeIf(key -> key.startsWith(HiveTables.SPARK_SCHEMA_KEY));
        held.getParameters().putAll(wanted.getParameters());
        held.getSd().setCols(wanted.getSd().getCols());
        held.setPartitionKeys(wanted.getPartitionKeys());
        try {
            hive.alter_table_with_cascade(held.getDbName(), held.getTableName(), held, true);
            return true;
        } catch (InvalidOperationException refused) {
            return false;
        }
    }

    private void create(Table wanted) throws TException {
        try {
            hive.get_database(wanted.getDbName());
        } catch (NoSuchObjectException missing) {
            hive.create_database(new Database(wanted.getDbName(), HiveTables.COMMENT, null, Map.of()));
        }
        hive.create_table(wanted);
    }

    private void drop(Table held) throws TException {
        hive.drop_table(held.getDbName(), held.getTableName(), false);
    }

    private void updatePartitions(Table table, HivePartitions wanted) throws TException {
        Set<List<String>> held = new HashSet<>();
        for (String name : hive.get_partition_names(table.getDbName(), table.getTableName(), ALL)) {
            List<String> values = HivePartitions.valuesIn(name);
            if (wanted.has(values)) {
                held.add(values);
            } else {
                hive.drop_partition_by_name(table.getDbName(), table.getTableName(), name, false);
            }
        }
        List<Partition> missing = wanted.all().stream()
                .filter(values -> !held.contains(values))
                .map(wanted::get)
                .toList();
        for (int from = 0; from < missing.size(); from += PARTITIONS_PER_CALL) {
            AddPartitionsRequest request = new AddPartitionsRequest(
                    table.getDbName(),
                    table.getTableName(),
                    missing.subList(from, Math.min(missing.size(), from + PARTITIONS_PER_CALL)),
                    true);
            request.setNeedResult(false);
            hive.add_partitions_req(request);
        }
    }

    private Optional<Table> find(String database, String name) throws TException {
        try {
            return Optional.of(
                    hive.get_table_req(new GetTableRequest(database, name)).getTable());
        } catch (NoSuchObjectException missing) {
            return Optional.empty();
        }
    }

    private boolean isOurs(Table held) {
        return held.isSetParameters()
                && places.warehouse().equals(held.getParameters().get(HiveTables.WAREHOUSE_KEY));
    }

    private static boolean agree(Table held, Table wanted, String key) {
        return Objects.equals(
                held.getParameters().get(key), wanted.getParameters().get(key));
    }

    /** Only the loss of the connection ends the round. */
    private void attempt(String subject, Step step) throws IOException {
        try {
            step.run();
        } catch (TTransportException lost) {
            throw new IOException("The connection was lost: " + lost.getMessage(), lost);
        } catch (TException | ForebayException refusal) {
            problems.add(subject + ": " + refusal.getMessage());
        }
    }
}
