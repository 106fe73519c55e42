SELECT title FROM boards WHERE id = $1
