import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Takes a statement on each line, as a JSON string, and answers each with a line of JSON. It ends with its input. */
public final class SparkShell {
    public static void main(String[] arguments) throws IOException {
        ObjectMapper json = new ObjectMapper();
        PrintStream replies = new PrintStream(System.out, true, UTF_8);
        System.setOut(System.err);
        SparkSession spark = SparkSession.builder().getOrCreate();
        spark.sparkContext().setLogLevel("WARN");
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            replies.println(json.writeValueAsString(run(spark, json.readValue(line, String.class))));
        }
        System.exit(0);
    }

    private static Map<String, Object> run(SparkSession spark, String statement) {
        try {
            List<String> rows = new ArrayList<>();
            for (Row row : spark.sql(statement).collectAsList()) {
                rows.add(row.mkString("|"));
            }
            return Map.of("rows", rows);
        } catch (Throwable failure) {
            StringWriter trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            return Map.of("error", trace.toString());
        }
    }
}
