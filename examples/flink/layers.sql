-- Three jobs that keep running. Each reads its table's snapshot and then its changes, and writes exactly once.
SET 'execution.runtime-mode' = 'streaming';
SET 'execution.checkpointing.interval' = '1s';
SET 'table.dml-sync' = 'false';

INSERT INTO shop.orders
SELECT e.id, SUBSTRING(CAST(e.ordered_on AS STRING), 1, 7), e.ordered_on, c.city, CAST(e.cents * 0.01 AS DECIMAL(12, 2))
FROM (SELECT *, PROCTIME() AS seen FROM shop.order_events WHERE cents > 0) AS e
JOIN shop.customers FOR SYSTEM_TIME AS OF e.seen AS c ON c.id = e.customer;

INSERT INTO shop.daily_sales
SELECT ordered_on, city, COUNT(*), SUM(amount) FROM shop.orders GROUP BY ordered_on, city;

INSERT INTO shop.city_totals
SELECT city, SUM(orders), SUM(amount) FROM shop.daily_sales GROUP BY city;
