-- Flink's running totals beside Spark's best month and invoices.
SELECT t.city, t.orders, t.amount, m.best_month, i.invoices
FROM shop.city_totals AS t
JOIN (SELECT city, max_by(order_month, amount) AS best_month FROM shop.monthly_sales GROUP BY city) AS m ON m.city = t.city
JOIN (SELECT city, count_if(cents > 0) AS invoices FROM shop.invoices GROUP BY city) AS i ON i.city = t.city
ORDER BY t.amount DESC;
