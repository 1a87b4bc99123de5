CREATE TRIGGER orders_inserted AFTER INSERT ON orders FOR EACH ROW
  INSERT INTO order_changes (order_id) VALUES (NEW.order_id);
CREATE TRIGGER orders_updated AFTER UPDATE ON orders FOR EACH ROW
  INSERT INTO order_changes (order_id) VALUES (OLD.order_id), (NEW.order_id);
CREATE TRIGGER orders_deleted AFTER DELETE ON orders FOR EACH ROW
  INSERT INTO order_changes (order_id) VALUES (OLD.order_id);

-- The first load.
INSERT INTO order_changes (order_id) SELECT order_id FROM orders;
