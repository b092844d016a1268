package dev.forebay.e2e.storage;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("slow")
@ExtendWith(StorageServer.Shared.class)
class HdfsWarehouseTest extends WarehouseCases {
    HdfsWarehouseTest(MiniHdfs server) {
        super(server);
    }
}
