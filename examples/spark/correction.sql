-- February's orders in Lima were promised 0.25 off. The streams above this table take the change in like any other.
MERGE INTO shop.orders AS o
USING (SELECT '2025-02' AS order_month, 'Lima' AS city, 0.25 AS amount) AS rebate
ON o.order_month = rebate.order_month AND o.city = rebate.city
WHEN MATCHED THEN UPDATE SET amount = o.amount - rebate.amount;
