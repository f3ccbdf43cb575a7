package cli

import (
	"bytes"
	"strings"
	"testing"
)

func TestHMAX(t *testing.T) {
	b := scratch(t)
	b.run(0, "generate shapes -n 8 -o shapes")
	b.run(0, "train -model hmax -data shapes -set height=48 -set sides=4,8 -set prototypes=20 -out run")
	b.run(0, "train -resume run")
	for i, name := range []string{"a", "b", "c"} {
		b.write("stripes/"+name+".png", stripes(64, 80+10*float64(i)))
	}
	b.run(0, "learn -weights run -label stripes -o more.safetensors stripes")
	out, _ := b.run(0, "predict -weights more.safetensors -csv -probabilities stripes/b.png shapes/fish")
	if rows := b.table(out); rows[0]["label"] != "stripes" || rows[1]["label"] != "fish" || rows[1]["p_stripes"] == "" {
		t.Errorf("predict gave %v", rows)
	}

	b.write("stripes/bad.png", []byte("not a picture"))
	out, _ = b.run(1, "features -weights more.safetensors -o c2.npy stripes")
	if !strings.HasSuffix(out, "2\tstripes/c.png\n") || !bytes.Contains(b.read("c2.npy"), []byte("(3,90,)")) {
		t.Errorf("features gave %q", out)
	}
	b.run(0, "plot run -only matches,probabilities -format svg -image stripes/a.png")
	b.run(0, "train -init more.safetensors -data shapes -epochs 1 -out tuned")

	b.run(1, "learn -weights run -label other -o more.safetensors stripes/a.png")
	b.run(1, "learn -weights run -label other -o new.safetensors stripes")
	for _, args := range []string{
		"learn -weights run -label fish -o new.safetensors stripes", "learn -label other -o new.safetensors stripes",
		"learn -weights run -label other -prototypes 5 -o new.safetensors stripes/a.png",
		"features -weights run stripes", "features -weights builtin -o c2.npy stripes",
		"train -model hmax -lr 0.1", "train -model hmax -set height=20",
	} {
		b.run(2, args)
	}
}
