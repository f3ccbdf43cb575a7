package cli

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/striate/striate/internal/settings"
	"github.com/striate/striate/train/optim"
	"github.com/striate/striate/train/recipes"
)

func modelsVerb(c *command) func([]string) error {
	return func(names []string) error {
		chosen := c.registry.Models
		if len(names) > 0 {
			chosen = nil
		}
		for _, name := range names {
			r, err := c.registry.Find(name)
			if err != nil {
				return misuse{err}
			}
			chosen = append(chosen, r)
		}
		for _, r := range chosen {
			fields := append(settings.List(r.Settings()), settings.List(r.Config)...)
			fields = slices.DeleteFunc(fields, func(f settings.Field) bool { return r.Config.Applies(f.Name) != nil })
			record := map[string]any{"model": r.Name, "summary": r.Summary, "data": r.Data, "count": r.Count, "rates": r.Rates, "settings": fields}
			if err := c.print(record, describeRecipe(r, fields)); err != nil {
				return err
			}
		}
		return nil
	}
}

func describeRecipe(r recipes.Recipe, fields []settings.Field) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n  trains on %d %s", r.Name, r.Summary, r.Count, r.Data)
	if r.Rates != nil {
		text.WriteString("\n  rates:")
		for _, name := range optim.Names() {
			fmt.Fprintf(&text, " %s %g", name, r.Rates[name])
		}
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table)
	for _, f := range fields {
		fmt.Fprintf(table, "  -set %s=%s\t%s\n", f.Name, f.Value, f.Help)
	}
	_ = table.Flush()
	return text.String()
}
