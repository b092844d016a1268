-- The layers of the warehouse. Each is a stream, a table to look up, and a Hudi table.
CREATE DATABASE shop;

-- A dimension.
CREATE TABLE shop.customers (id INT, city STRING, PRIMARY KEY (id) NOT ENFORCED);

-- Source: events as they arrive, the bad ones too.
CREATE TABLE shop.order_events (id BIGINT, customer INT, cents INT, ordered_on DATE);

-- Detail: one clean row for each order.
CREATE TABLE shop.orders (
  id BIGINT, order_month STRING, ordered_on DATE, city STRING, amount DECIMAL(12, 2),
  PRIMARY KEY (id, order_month) NOT ENFORCED
) PARTITIONED BY (order_month);

-- Summary.
CREATE TABLE shop.daily_sales (
  ordered_on DATE, city STRING, orders BIGINT, amount DECIMAL(38, 2),
  PRIMARY KEY (ordered_on, city) NOT ENFORCED
);

-- Application: what a page shows, by its key.
CREATE TABLE shop.city_totals (city STRING, orders BIGINT, amount DECIMAL(38, 2), PRIMARY KEY (city) NOT ENFORCED);
