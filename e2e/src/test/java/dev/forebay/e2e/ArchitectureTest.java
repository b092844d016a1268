package dev.forebay.e2e;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.GeneralCodingRules;
import dev.forebay.e2e.harness.Launcher;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rules of who may import what. */
class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages("dev.forebay");

    @ParameterizedTest(name = "{0} uses only {1}")
    @CsvSource(delimiter = ':', textBlock = """
            model:          model
            disk:           model
            client:         model
            ingest:         model
            log:            model disk
            lake:           model disk
            master:         model disk log lake
            worker:         model lake master
            tableserver:    model disk log lake master
            sql:            model lake tableserver
            sources:        model master ingest
            cluster:        model disk log lake master worker tableserver sql client.wire
            node:           model disk log lake master worker tableserver sql sources cluster
            gateway.http:   model ingest
            gateway.flight: model ingest client.wire
            gateway.kafka:  model ingest
            gateway.resp:   model ingest
            gateway.metastore: model
            cli:            model client ingest sql node gateway worker lake.storage cluster.copy master.topology
            """)
    void dependenciesPointTowardsTheModel(String module, String allowed) {
        classes()
                .that()
                .resideInAnyPackage(ours(module))
                .should()
                .onlyDependOnClassesThat(
                        resideInAnyPackage(ours(module + " " + allowed)).or(resideOutsideOfPackage("dev.forebay..")))
                .check(PRODUCT);
    }

    /** A connector is not on this class path, where its engine's libraries would meet the server's. */
    @ParameterizedTest
    @ValueSource(strings = {"flink", "spark", "presto"})
    void aConnectorUsesOnlyTheClientAndNoHudiOrAvro(String engine) {
        JavaClasses connector =
                new ClassFileImporter().importPath(Launcher.ROOT.resolve("connectors/" + engine + "/target/classes"));
        classes()
                .should()
                .onlyDependOnClassesThat(resideInAnyPackage(ours(engine + " client model"))
                        .or(resideOutsideOfPackages("dev.forebay..", "org.apache.hudi..", "org.apache.avro..")))
                .check(connector);
        slices().matching("dev.forebay.(**)").should().beFreeOfCycles().check(connector);
    }

    @ParameterizedTest(name = "only {1} imports {0}")
    @CsvSource(delimiter = ':', textBlock = """
            org.apache.hudi:         lake
            org.apache.hadoop:       lake gateway.metastore
            org.apache.hadoop.fs:    lake
            software.amazon.awssdk:  lake
            org.apache.avro:         lake sources.kafka
            org.apache.parquet:      lake client.parquet
            org.apache.ratis: log
            org.rocksdb: tableserver.store
            org.apache.arrow.flight: client gateway.flight cluster.peer
            io.grpc:                 client gateway.flight cluster.peer
            org.apache.kafka:        gateway.kafka sources
            io.debezium:             sources
            org.apache.thrift:       gateway.metastore
            org.eclipse.jetty:       gateway.http
            org.antlr:               sql
            picocli:                 cli
            org.jline:               cli
            """)
    void aLibraryStaysInTheModulesThatWrapIt(String library, String modules) {
        noClasses()
                .that()
                .resideOutsideOfPackages(ours(modules))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library + "..")
                .check(PRODUCT);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("dev.forebay.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void packagesAreNamedBySubject() {
        noClasses()
                .should()
                .resideInAnyPackage("..util..", "..utils..", "..common..", "..misc..")
                .check(PRODUCT);
    }

    @Test
    void onlyTheCommandLineWritesToTheStandardStreams() {
        noClasses()
                .that()
                .resideOutsideOfPackages(ours("cli"))
                .should(GeneralCodingRules.ACCESS_STANDARD_STREAMS)
                .check(PRODUCT);
    }

    private static String[] ours(String modules) {
        return Arrays.stream(modules.split(" "))
                .map(module -> "dev.forebay." + module + "..")
                .toArray(String[]::new);
    }
}
