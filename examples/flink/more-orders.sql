-- March, as a batch job beside the running streams.
SET 'execution.runtime-mode' = 'batch';
RESET 'execution.checkpointing.interval';
RESET 'table.dml-sync';

INSERT INTO shop.order_events SELECT * FROM made_up_events WHERE ordered_on >= DATE '2025-03-01';
