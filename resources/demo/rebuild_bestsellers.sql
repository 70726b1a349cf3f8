DROP TABLE IF EXISTS bestsellers;
CREATE TABLE bestsellers (item_id INT UNSIGNED PRIMARY KEY, sold INT NOT NULL);
INSERT INTO bestsellers
SELECT item_id, SUM(quantity) AS sold FROM order_lines GROUP BY item_id ORDER BY sold DESC LIMIT 10;
ALTER TABLE bestsellers ADD KEY (sold);
