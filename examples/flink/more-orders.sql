-- March, as a batch job beside the running streams.
SET 'execution.runtime-mode' = 'batch';
SET 'table.dml-sync' = 'true';

INSERT INTO shop.order_events SELECT * FROM made_up_events WHERE ordered_on >= DATE '2025-03-01';
