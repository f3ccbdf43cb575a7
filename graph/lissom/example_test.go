package lissom_test

import (
	"fmt"
	"log"

	"github.com/striate/striate/graph/lissom"
	"github.com/striate/striate/train"
)

func Example() {
	s := lissom.OcularDefaults()
	s.Sheet, s.Frames = 32, 1
	m, err := lissom.New(s, 1)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := train.Fit(m, m.Input.Spots(2000, 1), train.LearnerDefaults()); err != nil {
		log.Fatal(err)
	}
	fmt.Println("most units are monocular:", m.Measure().Monocular() > 0.5)
	// Output: most units are monocular: true
}
