package pdf

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"

	"github.com/stanchion/stanchion/internal/brand"
)

const (
	// em is how many of a glyph's units make the size of the type.
	em         = 1000
	lineHeight = 1.3
	// unprintable stands for a character that cannot be shown rightly.
	unprintable = '□'
)

// unshaped are the scripts that are right when their characters are simply put in a row from the left.
var unshaped = []*unicode.RangeTable{
	unicode.Common, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Armenian, unicode.Georgian,
	unicode.Ethiopic, unicode.Canadian_Aboriginal, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
}

// Style is how text looks.
type Style struct {
	Size   float64
	Bold   bool
	Colour brand.Colour
}

type character struct {
	r    rune
	bold bool
}

// glyph is a code, in hexadecimal, of a font in the file's resources.
type glyph struct {
	font, code string
	width      int
	space      bool
}

// Text writes from the top left corner of a column, and returns where the column goes on.
func (d *Document) Text(x, y, width float64, style Style, text string) float64 {
	var glyphs []glyph
	for _, r := range norm.NFC.String(strings.Join(strings.Fields(text), " ")) {
		if !unicode.In(r, unicode.Inherited, unicode.Cf) { // An accent that has no letter of its own, or no shape.
			glyphs = append(glyphs, d.glyph(character{r, style.Bold}))
		}
	}
	d.setColour(style.Colour)
	for len(glyphs) > 0 {
		count := lineLength(glyphs, int(width/style.Size*em))
		fmt.Fprintf(&d.page, "BT %.2f %.2f Td", x, Height-y-style.Size)
		for i, g := range glyphs[:count] {
			if i == 0 || g.font != glyphs[i-1].font {
				fmt.Fprintf(&d.page, "/%s %.2f Tf", g.font, style.Size)
			}
			d.page.WriteString("<" + g.code + ">Tj")
		}
		d.page.WriteString(" ET\n")
		glyphs, y = glyphs[count:], y+lineHeight*style.Size
	}
	return y
}

// lineLength is how many glyphs go on a line. It ends after a space if it has one, and is never empty.
func lineLength(glyphs []glyph, room int) int {
	afterSpace := 0
	for i, g := range glyphs {
		switch room -= g.width; {
		case g.space:
			afterSpace = i + 1
		case room < 0 && afterSpace > 0:
			return afterSpace
		case room < 0:
			return max(i, 1)
		}
	}
	return len(glyphs)
}

func (d *Document) glyph(c character) glyph {
	g, known := d.glyphs[c]
	if !known {
		g = d.chooseGlyph(c)
		d.glyphs[c] = g
	}
	return g
}

// chooseGlyph prefers a glyph that the file can carry, then one of the reader's, and then the letter without an accent.
func (d *Document) chooseGlyph(c character) glyph {
	if !unicode.In(c.r, unshaped...) {
		return d.glyph(character{unprintable, c.bold})
	}
	if g, found := d.carry(c); found {
		return g
	}
	if g, found := d.borrow(c.r); found {
		return g
	}
	if parts := []rune(norm.NFD.String(string(c.r))); len(parts) > 1 {
		plainer := []rune(norm.NFC.String(string(parts[:len(parts)-1])))
		return d.glyph(character{plainer[0], c.bold})
	}
	return d.glyph(character{unprintable, c.bold})
}

func utf16Hex(text string) string {
	var digits []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		digits = fmt.Appendf(digits, "%04X", unit)
	}
	return string(digits)
}
