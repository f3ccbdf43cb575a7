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
		e := t.History[n-1]
		fields := logrus.Fields{"loss": fmt.Sprintf("%.3f", e.Loss), "train": fmt.Sprintf("%.3f", e.Accuracy)}
		if e.Test != nil {
			fields["test"] = fmt.Sprintf("%.3f", e.Test.Accuracy)
		}
		p.clear()
		p.c.log.WithFields(fields).Infof("epoch %d", n)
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

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
