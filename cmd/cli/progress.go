package cli

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/sirupsen/logrus"
	"golang.org/x/term"

	"github.com/striate/striate/train"
)

// progress logs a run's epochs, about ten of them, under a bar on terminals.
type progress struct {
	c       *command
	bar     *progressbar.ProgressBar
	started bool
	logged  int // epochs
	warned  []string
}

func (p *progress) observe(t *train.Trainer) {
	done, total := t.Progress()
	if total == 0 {
		return
	}
	if !p.started {
		p.started, p.logged = true, len(t.History)
		p.c.log.WithFields(logrus.Fields{"epochs": t.Epochs(), "steps": total, "done": done}).Info("training")
		if f, ok := p.c.stderr.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
			p.bar = progressbar.NewOptions(total,
				progressbar.OptionSetWriter(f),
				progressbar.OptionThrottle(100*time.Millisecond),
				progressbar.OptionShowCount(),
				progressbar.OptionClearOnFinish())
		}
	}
	if n := len(t.History); n*10/t.Epochs() > p.logged*10/t.Epochs() && t.History[n-1].Measures == nil {
		p.logEpoch(t.History[n-1])
		p.logged = n
	}
	if warning := t.Warning(); warning != "" && !slices.Contains(p.warned, warning) {
		p.clear()
		p.c.log.WithField("step", done).Warn(warning)
		p.warned = append(p.warned, warning)
	}
	if p.bar != nil {
		_ = p.bar.Set(done)
	}
}

func (p *progress) logEpoch(e train.Epoch) {
	fields := logrus.Fields{}
	put := func(name string, value float64) { fields[name] = fmt.Sprintf("%.3f", value) }
	put("loss", e.Loss)
	if e.Accuracy > 0 { // a model without classes has none
		put("train", e.Accuracy)
	}
	if e.Test != nil {
		if e.Test.HasAccuracy() {
			put("test", e.Test.Accuracy)
		}
		for name, value := range e.Test.Measures {
			put(name, value)
		}
	}
	p.clear()
	p.c.log.WithFields(fields).Infof("epoch %d", e.Epoch)
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
