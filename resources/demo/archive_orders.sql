DELETE orders, order_lines FROM orders JOIN order_lines ON order_id = id
WHERE status = 'shipped' AND updated_at < NOW() - INTERVAL 1 MINUTE;
