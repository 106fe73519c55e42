package desk

import "database/sql"

// Names is a list of names or titles.
type Names struct {
	Names []string `json:"names"`
}

// Changed turns a write that matched no row into a refusal.
func Changed(result sql.Result, err error) (Done, error) {
	if err != nil {
		return Done{}, Hide(err)
	}
	count, err := result.RowsAffected()
	if err != nil {
		return Done{}, Hide(err)
	}
	if count == 0 {
		return Done{}, ErrUnavailable
	}
	return Done{OK: true}, nil
}

// ScanNames reads a query's one column.
func ScanNames(rows *sql.Rows, err error) (Names, error) {
	names, err := collect(rows, err, func(name *string) error { return rows.Scan(name) })
	return Names{Names: names}, err
}

func collect[T any](rows *sql.Rows, err error, scan func(*T) error) ([]T, error) {
	if err != nil {
		return nil, Hide(err)
	}
	defer func() { _ = rows.Close() }() // rows.Err reports what went wrong.
	all := []T{}
	for rows.Next() {
		var one T
		if err := scan(&one); err != nil {
			return nil, Hide(err)
		}
		all = append(all, one)
	}
	return all, Hide(rows.Err())
}
