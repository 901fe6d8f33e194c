package pdf

import (
	"fmt"
	"unicode"
)

// readerFont is one of the East Asian fonts that a PDF may name without carrying it. A reader shows it with a font of
// its own, or of its system. Carrying one would add some ten megabytes to the binary.
type readerFont struct {
	name, encoding, collection string
	supplement                 int
	// has lists only characters that are one em wide.
	has unicode.RangeTable
}

var readerFonts = []*readerFont{
	{"STSong-Light", "UniGB-UCS2-H", "GB1", 4, unicode.RangeTable{R16: []unicode.Range16{
		{Lo: 0x3001, Hi: 0x3017, Stride: 1}, // punctuation
		{Lo: 0x3041, Hi: 0x3093, Stride: 1}, // hiragana
		{Lo: 0x30a1, Hi: 0x30f6, Stride: 1}, // katakana,
		{Lo: 0x30fb, Hi: 0x30fe, Stride: 1}, // and its marks
		{Lo: 0x3400, Hi: 0x4db5, Stride: 1}, // rare Chinese characters,
		{Lo: 0x4e00, Hi: 0x9fa5, Stride: 1}, // and the others, simplified and traditional
		{Lo: 0xff01, Hi: 0xff5e, Stride: 1}, // full-width forms
	}}},
	{"HYSMyeongJo-Medium", "UniKS-UCS2-H", "Korea1", 1, unicode.RangeTable{R16: []unicode.Range16{
		{Lo: 0xac00, Hi: 0xd7a3, Stride: 1}, // hangul
	}}},
}

// borrow leaves a character to the reader, if one of its fonts has it.
func (d *Document) borrow(r rune) (glyph, bool) {
	for _, f := range readerFonts {
		if unicode.Is(&f.has, r) {
			d.borrowed[f] = true
			return glyph{font: f.collection, code: utf16Hex(string(r)), width: em}, true
		}
	}
	return glyph{}, false
}

// addReaderFonts returns their entries in the file's resources. It leaves out those that are not used, so that a reader
// has no cause to ask for them.
func (d *Document) addReaderFonts() (entries string) {
	for _, f := range readerFonts {
		if !d.borrowed[f] {
			continue
		}
		descriptor := d.add("<</Type/FontDescriptor/FontName/%s/Flags 6/FontBBox[0 -200 1000 900]"+
			"/ItalicAngle 0/Ascent 880/Descent -120/CapHeight 880/StemV 90>>", f.name)
		glyphs := d.add("<</Type/Font/Subtype/CIDFontType0/BaseFont/%s/FontDescriptor %s/DW %d"+
			"/CIDSystemInfo<</Registry(Adobe)/Ordering(%s)/Supplement %d>>>>",
			f.name, descriptor, em, f.collection, f.supplement)
		font := d.add("<</Type/Font/Subtype/Type0/BaseFont/%[1]s-%[2]s/Encoding/%[2]s/DescendantFonts[%[3]s]>>",
			f.name, f.encoding, glyphs)
		entries += fmt.Sprintf("/%s %s", f.collection, font)
	}
	return entries
}
