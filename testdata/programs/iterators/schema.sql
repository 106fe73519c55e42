CREATE TABLE tenants (id bigint PRIMARY KEY);
CREATE TABLE invoices (id bigint PRIMARY KEY, tenant_id bigint NOT NULL REFERENCES tenants, memo text);
