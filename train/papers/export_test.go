package papers

import "github.com/striate/striate/train/experiment"

// Recipes are set by the outer tests, since package recipes imports this one.
var Recipes experiment.Recipes
