import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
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
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Takes a request on each line, and answers each with a line of JSON. It ends with its input. A request is a JSON object
 * with {@code sql}. If it has {@code options} too, the statement's rows are appended to a Hudi table as a DataFrame.
 */
public final class SparkShell {
    public static void main(String[] arguments) throws IOException {
        ObjectMapper json = new ObjectMapper();
        PrintStream replies = new PrintStream(System.out, true, UTF_8);
        System.setOut(System.err);
        SparkSession spark = SparkSession.builder().getOrCreate();
        spark.sparkContext().setLogLevel("WARN");
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = requests.readLine(); line != null; line = requests.readLine()) {
            replies.println(json.writeValueAsString(run(spark, json.readTree(line))));
        }
        System.exit(0);
    }

    private static Map<String, Object> run(SparkSession spark, JsonNode request) {
        try {
            Dataset<Row> result = spark.sql(request.get("sql").asText());
            List<String> rows = new ArrayList<>();
            if (request.has("options")) {
                DataFrameWriter<Row> writer = result.write().format("hudi").mode("append");
                request.get("options")
                        .fields()
                        .forEachRemaining(option ->
                                writer.option(option.getKey(), option.getValue().asText()));
                writer.save();
            } else {
                result.collectAsList().forEach(row -> rows.add(row.mkString("|")));
            }
            return Map.of("rows", rows);
        } catch (Throwable failure) {
            StringWriter trace = new StringWriter();
            failure.printStackTrace(new PrintWriter(trace));
            return Map.of("error", trace.toString());
        }
    }
}
