-- It reads rows that are not flushed yet too, and replaces its result in one step.
CREATE TABLE IF NOT EXISTS shop.monthly_sales (order_month STRING, city STRING, orders BIGINT, amount DECIMAL(22, 2))
TBLPROPERTIES ('primary-key' = 'order_month, city');

INSERT OVERWRITE shop.monthly_sales
SELECT order_month, city, count(*), sum(amount) FROM shop.orders GROUP BY order_month, city;
