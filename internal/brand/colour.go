package brand

import (
	"encoding/hex"
	"fmt"
	"math"
	"strings"
)

// WCAG asks 3 of a control, and 4.5 of text. Text has some to spare, since it also stands on tinted surfaces.
const (
	controlContrast = 3
	textContrast    = 5.5
)

// Colour is red, green and blue.
type Colour [3]byte

// These are the colours of web/shared/base.css.
var (
	black       = Colour{}
	white       = Colour{0xff, 0xff, 0xff}
	darkSurface = Colour{0x1b, 0x20, 0x27}
	ownAccent   = Colour{0x17, 0x60, 0x6b}
)

// ParseColour reads #rrggbb or #rgb.
func ParseColour(text string) (Colour, error) {
	digits := strings.TrimPrefix(strings.TrimSpace(text), "#")
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}
	channels, err := hex.DecodeString(digits)
	if err != nil || len(channels) != 3 {
		return Colour{}, fmt.Errorf("colour %q: write it as \"#rrggbb\", such as \"#17606b\"", text)
	}
	return Colour(channels), nil
}

// Style returns the CSS that makes c the accent. In each scheme the colour is shaded just enough to
// stand out from the page, and text on it is black or white, whichever reads better.
func (c Colour) Style() string {
	return fmt.Sprintf("%s@media (prefers-color-scheme: dark){%s}\n",
		c.rule(white, black), c.rule(darkSurface, white))
}

// against moves c towards target until it has a contrast with surface.
func (c Colour) against(surface, target Colour, contrast float64) Colour {
	for c.contrast(surface) < contrast {
		for i := range c {
			c[i] = byte((int(c[i])*15 + int(target[i])) / 16)
		}
	}
	return c
}

func (c Colour) rule(surface, target Colour) string {
	accent, text := c.against(surface, target, controlContrast), c.against(surface, target, textContrast)
	ink := white
	if accent.contrast(white) < 4.5 {
		ink = black
	}
	return fmt.Sprintf(":root{--accent:#%x;--on-accent:#%x;--accent-text:#%x}", accent[:], ink[:], text[:])
}

func (c Colour) contrast(other Colour) float64 {
	a, b := c.luminance()+0.05, other.luminance()+0.05
	return max(a, b) / min(a, b)
}

func (c Colour) luminance() float64 {
	var sum float64
	for i, weight := range [3]float64{0.2126, 0.7152, 0.0722} {
		if level := float64(c[i]) / 255; level <= 0.04045 {
			sum += weight * level / 12.92
		} else {
			sum += weight * math.Pow((level+0.055)/1.055, 2.4)
		}
	}
	return sum
}
