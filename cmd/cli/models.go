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
			inapplicable := func(f settings.Field) bool { return r.Config.Applies(f.Name) != nil }
			fields := append(settings.List(r.Settings()), slices.DeleteFunc(settings.List(r.Config), inapplicable)...)
			record := map[string]any{
				"model": r.Name, "summary": r.Summary, "data": r.Data, "count": r.Count,
				"rates": c.rates(r), "settings": fields, "constants": c.constants(r),
			}
			if err := c.print(record, c.describeRecipe(r, fields)); err != nil {
				return err
			}
		}
		takesOne := func(r recipes.Recipe) bool { return r.Config.Applies("optimizer") == nil }
		if i := slices.IndexFunc(chosen, takesOne); i >= 0 && !c.json {
			return c.print(nil, c.describeConstants(chosen[i]))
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
		if rate := r.Rate(o); rate != 0 {
			rates[o.Name] = rate
		}
	}
	return rates
}

// constants gives each optimizer's for a model. It is empty if that learns by a rule of its own.
func (c *command) constants(r recipes.Recipe) map[string][]settings.Field {
	constants := map[string][]settings.Field{}
	for _, o := range c.registry.Optimizers {
		job, err := c.registry.NewJob(r.Name)
		if err != nil || job.SetOptimizer(o.Name) != nil {
			continue
		}
		for _, k := range job.Constants() {
			field := settings.Field{Name: k.Name, Value: fmt.Sprint(k.Get()), Help: k.Help}
			constants[o.Name] = append(constants[o.Name], field)
		}
	}
	return constants
}

func (c *command) describeConstants(r recipes.Recipe) string {
	var text strings.Builder
	text.WriteString("each optimizer's own constants:\n")
	table, constants := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0), c.constants(r)
	for _, o := range c.registry.Optimizers {
		for _, f := range constants[o.Name] {
			fmt.Fprintf(table, "  %s\t-set %s=%s\t%s\n", o.Name, f.Name, f.Value, f.Help)
		}
	}
	_ = table.Flush()
	return text.String()
}

func (c *command) describeRecipe(r recipes.Recipe, fields []settings.Field) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n  trains on %d %s", r.Name, r.Summary, r.Count, r.Data)
	if rates := c.rates(r); rates != nil {
		text.WriteString("\n  rates:")
		for _, o := range c.registry.Optimizers {
			if rate, ok := rates[o.Name]; ok {
				fmt.Fprintf(&text, " %s %g", o.Name, rate)
			}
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
