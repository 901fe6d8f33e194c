package brand

import (
	"fmt"
	"regexp"
	"testing"
)

func TestEveryBrandColourStaysLegible(t *testing.T) {
	parse := func(digits string) Colour {
		colour, err := ParseColour(digits)
		if err != nil {
			t.Fatal(err)
		}
		return colour
	}
	if got := parse("767676").contrast(white); got < 4.53 || got > 4.55 {
		t.Fatalf("#767676 on white has the contrast %v, want 4.54", got)
	}
	rule := regexp.MustCompile(`--accent:#(\w+);--on-accent:#(\w+);--accent-text:#(\w+)`)
	for brand := 0; brand <= 0xfff; brand += 5 {
		style := parse(fmt.Sprintf("#%03x", brand)).Style()
		for i, surface := range []Colour{white, darkSurface} {
			match := rule.FindAllStringSubmatch(style, -1)[i]
			accent, ink, text := parse(match[1]), parse(match[2]), parse(match[3])
			if accent.contrast(surface) < 3 || accent.contrast(ink) < 4.5 || text.contrast(surface) < 4.5 {
				t.Fatalf("#%03x gives %s", brand, style)
			}
		}
	}
}
