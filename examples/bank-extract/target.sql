CREATE TABLE ods_accounts (
  business_date DATE, account_id BIGINT, card_number VARCHAR(30), balance DECIMAL(18,2),
  PRIMARY KEY (business_date, account_id)
);
CREATE TABLE ods_transactions (
  business_date DATE, transaction_id BIGINT, account_id BIGINT, amount DECIMAL(18,2), booked_at TIMESTAMP NULL,
  PRIMARY KEY (business_date, transaction_id)
);
