SELECT * FROM docs {{:org WHERE org_id = :org}} ORDER BY :order
