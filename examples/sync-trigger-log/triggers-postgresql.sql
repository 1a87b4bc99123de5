CREATE FUNCTION note_order() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP <> 'INSERT' THEN INSERT INTO order_changes (order_id) VALUES (OLD.order_id); END IF;
  IF TG_OP <> 'DELETE' THEN INSERT INTO order_changes (order_id) VALUES (NEW.order_id); END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER orders_changed AFTER INSERT OR UPDATE OR DELETE ON orders FOR EACH ROW EXECUTE FUNCTION note_order();

-- The first load.
INSERT INTO order_changes (order_id) SELECT order_id FROM orders;
