package cli

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/striate/striate/internal/settings"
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
			record := map[string]any{
				"model": r.Name, "summary": r.Summary, "data": r.Data, "count": r.Count,
				"rates": c.rates(r), "settings": fields,
			}
			if err := c.print(record, c.describeRecipe(r, fields)); err != nil {
				return err
			}
		}
		return nil
	}
}

// rates gives each optimizer's for a model, or nil if that learns by a rule of its own.
func (c *command) rates(r recipes.Recipe) map[string]float64 {
	if r.Config.Applies("optimizer") != nil {
		return nil
	}
	rates := map[string]float64{}
	for _, o := range c.registry.Optimizers {
		rates[o.Name] = r.Rate(o)
	}
	return rates
}

func (c *command) describeRecipe(r recipes.Recipe, fields []settings.Field) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n  trains on %d %s", r.Name, r.Summary, r.Count, r.Data)
	if rates := c.rates(r); rates != nil {
		text.WriteString("\n  rates:")
		for _, o := range c.registry.Optimizers {
			fmt.Fprintf(&text, " %s %g", o.Name, rates[o.Name])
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
