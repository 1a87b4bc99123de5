CREATE TABLE orders (order_id bigint PRIMARY KEY, customer_id bigint, product varchar(20), status varchar(10), quantity int, unit_price decimal(18,2), discount decimal(18,2), order_date date, update_time timestamp, note varchar(100));
COPY orders FROM '${DATA}/small.csv' CSV HEADER;
VACUUM ANALYZE orders;
ALTER TABLE orders ADD touched int;
CREATE FUNCTION stamp() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.touched = COALESCE(NEW.touched, 0) + 1; RETURN NEW; END $$;
CREATE TRIGGER stamp BEFORE UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION stamp();
