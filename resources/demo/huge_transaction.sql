TRUNCATE shop.price_history;
SET cte_max_recursion_depth = 10000, transaction_isolation = 'READ-COMMITTED';
INSERT INTO shop.price_history
WITH RECURSIVE days (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM days WHERE n < 10000)
SELECT CURDATE() - INTERVAL n DAY, id, ROUND(price * (0.5 + RAND()), 2) FROM days, shop.items;
