DELETE FROM parcels WHERE id = $1;
