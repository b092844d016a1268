-- Made-up customers, and a hundred orders a day from the start of 2025. One order in a hundred has no price.
CREATE TEMPORARY TABLE numbers (n INT) WITH (
  'connector' = 'datagen', 'number-of-rows' = '9000', 'rows-per-second' = '1000000',
  'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '8999');

CREATE TEMPORARY VIEW made_up_events AS
SELECT CAST(n AS BIGINT) AS id, MOD(n, 7) AS customer, MOD(n, 100) * 50 AS cents,
  TIMESTAMPADD(DAY, n / 100, DATE '2025-01-01') AS ordered_on
FROM numbers;

INSERT INTO shop.customers
VALUES (0, 'Oslo'), (1, 'Oslo'), (2, 'Oslo'), (3, 'Oslo'), (4, 'Lima'), (5, 'Lima'), (6, 'Pune');

INSERT INTO shop.order_events SELECT * FROM made_up_events WHERE ordered_on < DATE '2025-03-01';
