package pdf

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// glyphsPerFont is what one byte can number. A file has as many fonts as its glyphs need.
const glyphsPerFont = 256

// Fonts are those whose glyphs a file carries, as outlines. It is safe for concurrent use.
type Fonts struct {
	// The first font of each list that has a character shows it.
	regular, bold []*sfnt.Font
}

// NewFonts returns the Go fonts, which have Latin, Greek and Cyrillic.
func NewFonts() *Fonts {
	regular, _ := sfnt.Parse(goregular.TTF) // Both are compiled in, and valid.
	bold, _ := sfnt.Parse(gobold.TTF)
	return &Fonts{[]*sfnt.Font{regular}, []*sfnt.Font{bold}}
}

// Add takes a TrueType or OpenType file for the characters that the fonts so far lack. Of a collection, it takes the
// first font. Call it before the fonts are used.
func (f *Fonts) Add(file []byte) error {
	collection, err := sfnt.ParseCollection(file)
	if err != nil {
		return err
	}
	first, err := collection.Font(0)
	if err != nil {
		return err
	}
	f.regular, f.bold = append(f.regular, first), append(f.bold, first)
	return nil
}

// outline is a glyph of a Type 3 font: a font whose glyphs are drawn as a page is.
type outline struct {
	r       rune
	width   int
	drawing []byte
}

// carry puts a character's outline into the file, if a font has one.
func (d *Document) carry(c character) (glyph, bool) {
	fonts := d.fonts.regular
	if c.bold {
		fonts = d.fonts.bold
	}
	for _, f := range fonts {
		index, err := f.GlyphIndex(&d.scratch, c.r)
		if err != nil || index == 0 {
			continue
		}
		advance, advanceErr := f.GlyphAdvance(&d.scratch, index, fixed.I(em), font.HintingNone)
		segments, err := f.LoadGlyph(&d.scratch, index, fixed.I(em), nil)
		if err != nil || advanceErr != nil {
			continue
		}
		at, width := len(d.outlines), advance.Round()
		d.outlines = append(d.outlines, outline{c.r, width, draw(segments, width)})
		name, code := fmt.Sprint("Outlines", at/glyphsPerFont), fmt.Sprintf("%02X", at%glyphsPerFont)
		return glyph{font: name, code: code, width: width, space: c.r == ' '}, true
	}
	return glyph{}, false
}

// draw turns segments, whose y grows downwards, into a glyph's operators.
func draw(segments sfnt.Segments, width int) []byte {
	box := segments.Bounds()
	b := fmt.Appendf(nil, "%d 0 %d %d %d %d d1\n",
		width, box.Min.X.Floor(), -box.Max.Y.Ceil(), box.Max.X.Ceil(), -box.Min.Y.Floor())
	var pen fixed.Point26_6
	step := func(operator string, points ...fixed.Point26_6) {
		for _, pen = range points {
			b = fmt.Appendf(b, "%d %d ", pen.X.Round(), -pen.Y.Round())
		}
		b = append(b, operator+"\n"...)
	}
	for _, segment := range segments {
		switch p := segment.Args; segment.Op {
		case sfnt.SegmentOpMoveTo:
			step("m", p[0])
		case sfnt.SegmentOpLineTo:
			step("l", p[0])
		case sfnt.SegmentOpQuadTo: // PDF has only cubic curves.
			step("c", twoThirds(pen, p[0]), twoThirds(p[1], p[0]), p[1])
		case sfnt.SegmentOpCubeTo:
			step("c", p[0], p[1], p[2])
		}
	}
	if len(segments) > 0 {
		step("f")
	}
	return b
}

func twoThirds(from, to fixed.Point26_6) fixed.Point26_6 {
	return fixed.Point26_6{X: (from.X + 2*to.X) / 3, Y: (from.Y + 2*to.Y) / 3}
}

// addOutlineFonts returns their entries in the file's resources.
func (d *Document) addOutlineFonts() (entries string) {
	for number, outlines := range slices.Collect(slices.Chunk(d.outlines, glyphsPerFont)) {
		var names, drawings, widths, meanings strings.Builder
		for code, o := range outlines {
			fmt.Fprintf(&names, "/g%d", code)
			fmt.Fprintf(&drawings, "/g%d %s", code, d.addStream("", o.drawing))
			fmt.Fprintf(&widths, "%d ", o.width)
			fmt.Fprintf(&meanings, "1 beginbfchar <%02X> <%s> endbfchar\n", code, utf16Hex(string(o.r)))
		}
		toUnicode := d.addStream("", fmt.Appendf(nil, unicodeMap, &meanings))
		font := d.add(outlineFont, &names, &drawings, len(outlines)-1, &widths, toUnicode)
		entries += fmt.Sprintf("/Outlines%d %s", number, font)
	}
	return entries
}

const outlineFont = `<</Type/Font/Subtype/Type3/FontMatrix[.001 0 0 .001 0 0]/FontBBox[-500 -500 1500 1200]
/Encoding<</Differences[0%s]>>/CharProcs<<%s>>/FirstChar 0/LastChar %d/Widths[%s]/ToUnicode %s/Resources<<>>>>`

// unicodeMap lets a reader search, copy and speak the text.
const unicodeMap = `/CIDInit /ProcSet findresource begin 12 dict begin begincmap
/CIDSystemInfo <</Registry (Adobe) /Ordering (UCS) /Supplement 0>> def /CMapName /Adobe-Identity-UCS def /CMapType 2 def
1 begincodespacerange <00> <FF> endcodespacerange
%sendcmap CMapName currentdict /CMap defineresource pop end end`
