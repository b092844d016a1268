package dev.forebay.lake.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.forebay.model.error.ErrorCode;
import dev.forebay.model.error.ForebayException;
import dev.forebay.model.table.TableName;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;

class TableGateTest {
    @Test
    void aLackOfMemoryIsToldWithoutDuckDbsOwnSettings() throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
                Statement statement = connection.createStatement()) {
            statement.execute("SET memory_limit = '4MB'");
            SQLException failure = catchThrowableOfType(
                    SQLException.class, () -> statement.execute("SELECT list(range) FROM range(10000000)"));
            assertThat(failure.getMessage()).contains("SET ");

            ForebayException told = new TableGate(new TableName("default", "t"), Path.of("t")).failed("read", failure);

            assertThat(told.code()).isEqualTo(ErrorCode.OVERLOADED);
            assertThat(told).hasMessageContaining("Out of Memory").hasMessageNotContaining("SET ");
        }
    }
}
