-- name: drop-parcel
DELETE FROM parcels WHERE id = $1;

-- name: drop-own-parcel
-- The owner is the second argument.
DELETE FROM parcels WHERE id = $1 AND org_id = $2;

-- name: drop-from
DELETE FROM %s WHERE id = $1;
