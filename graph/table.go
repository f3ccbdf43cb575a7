package graph

import "github.com/striate/striate/data"

// Tabular are the settings of a model that reads the rows of a table, in place of images.
type Tabular interface {
	// TableColumns names the columns, in the model's order. It is nil while they are left to the data.
	TableColumns() []string
}

// Columns returns those that the model reads, or nil for a model of images.
func (s Spec) Columns() []string {
	if t, ok := s.Settings.(Tabular); ok {
		return t.TableColumns()
	}
	return nil
}

// Arrange returns d with its columns in the model's order, if it is a table.
func (s Spec) Arrange(d data.Dataset) (data.Dataset, error) { return data.WithColumns(d, s.Columns()) }
