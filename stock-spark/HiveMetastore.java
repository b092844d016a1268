import java.net.InetAddress;
import java.net.ServerSocket;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/**
 * Hive's own metastore, from Spark's class path, over a database in memory. Hive's launcher would listen on every
 * address. The arguments are a loopback port and a folder for its warehouse. It ends with its input.
 */
public final class HiveMetastore {
    public static void main(String[] arguments) throws Exception {
        HiveConf settings = new HiveConf();
        settings.set("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
        settings.set("datanucleus.schema.autoCreateAll", "true");
        settings.set("hive.metastore.schema.verification", "false");
        settings.set("hive.metastore.warehouse.dir", arguments[1]);
        ThriftHiveMetastore.Iface handler = new HiveMetaStore.HMSHandler("test", settings, true);
        ServerSocket socket = new ServerSocket(Integer.parseInt(arguments[0]), 16, InetAddress.getLoopbackAddress());
        TThreadPoolServer server = new TThreadPoolServer(new TThreadPoolServer.Args(new TServerSocket(socket))
                .processor(new ThriftHiveMetastore.Processor<>(handler)));
        new Thread(server::serve).start();
        System.out.println("ready");
        System.in.readAllBytes();
        System.exit(0);
    }
}
