package recipes

import (
	"testing"

	"github.com/striate/striate/train/optim"
)

func TestDecayIsAppliedOnce(t *testing.T) {
	job, _ := NewJob("avs144")
	for _, assignment := range []string{"optimizer=soap", "decay=0.25"} {
		if err := job.Set(assignment); err != nil {
			t.Fatal(err)
		}
	}
	c, err := job.trainConfig()
	if err != nil || c.Decay != 0 || c.Solver.(*optim.SOAP).Decay != 0.25 || job.Config.Decay != 0.25 {
		t.Errorf("the loop has decay %v, and the solver is %+v (%v)", c.Decay, c.Solver, err)
	}
}
