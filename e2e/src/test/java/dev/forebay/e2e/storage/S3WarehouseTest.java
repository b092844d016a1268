package dev.forebay.e2e.storage;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("slow")
@ExtendWith(StorageServer.Shared.class)
class S3WarehouseTest extends WarehouseCases {
    S3WarehouseTest(SeaweedS3 server) {
        super(server);
    }
}
