// Package pdf writes A4 pages of text, boxes and one picture.
//
// Positions are in points from the top left corner. Text never reaches the file as syntax, only as hexadecimal codes.
// The same calls always give the same bytes.
package pdf

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"strings"

	"golang.org/x/image/font/sfnt"

	"github.com/stanchion/stanchion/internal/brand"
)

// The size of a page.
const (
	Width  = 595
	Height = 842
)

// These objects are referred to before they are written.
const (
	catalog = iota + 1
	pageTree
	resources
)

// Document is not safe for concurrent use.
type Document struct {
	fonts   *Fonts
	scratch sfnt.Buffer
	// objects[n-1] is the body of object n.
	objects []string
	pages   []string
	// page is the content of the page being drawn.
	page    bytes.Buffer
	packer  *zlib.Writer
	picture string
	// outlines are the glyphs that the file carries, and glyphs says how to show each character so far.
	outlines []outline
	glyphs   map[character]glyph
	borrowed map[*readerFont]bool
}

// New starts the first page.
func New(fonts *Fonts) *Document {
	packer, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // It fails only for an unknown level.
	return &Document{
		fonts: fonts, objects: make([]string, resources), packer: packer,
		glyphs: map[character]glyph{}, borrowed: map[*readerFont]bool{},
	}
}

// add stores an object, and returns a reference to it.
func (d *Document) add(format string, values ...any) string {
	d.objects = append(d.objects, fmt.Sprintf(format, values...))
	return fmt.Sprintf("%d 0 R", len(d.objects))
}

func (d *Document) addStream(entries string, content []byte) string {
	return d.add("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(content), content)
}

func (d *Document) setColour(c brand.Colour) {
	fmt.Fprintf(&d.page, "%.3f %.3f %.3f rg\n", float64(c[0])/255, float64(c[1])/255, float64(c[2])/255)
}

// Box fills a rectangle.
func (d *Document) Box(x, y, width, height float64, colour brand.Colour) {
	d.setColour(colour)
	fmt.Fprintf(&d.page, "%.2f %.2f %.2f %.2f re f\n", x, Height-y-height, width, height)
}

// Grid draws the black ones of count × count squares. They are one shape, so that no seam shows between them.
func (d *Document) Grid(x, y, side float64, count int, black func(column, row int) bool) {
	square := side / float64(count)
	fmt.Fprintf(&d.page, "q 0 g %.4f 0 0 %.4f %.2f %.2f cm\n", square, -square, x, Height-y)
	for row := range count {
		for column := 0; column < count; column++ {
			start := column
			for column < count && black(column, row) {
				column++
			}
			if column > start {
				fmt.Fprintf(&d.page, "%d %d %d 1 re\n", start, row, column-start)
			}
		}
	}
	d.page.WriteString("f Q\n")
}

// Picture draws a picture, which must be the same one on every page.
func (d *Document) Picture(x, y, width, height float64, picture *brand.Picture) {
	if d.picture == "" {
		const entries = "/Subtype/Image/Width %d/Height %d/ColorSpace/DeviceRGB/BitsPerComponent 8/Filter/DCTDecode"
		d.picture = "/Picture " + d.addStream(fmt.Sprintf(entries, picture.Width, picture.Height), picture.JPEG)
	}
	fmt.Fprintf(&d.page, "q %.2f 0 0 %.2f %.2f %.2f cm /Picture Do Q\n", width, height, x, Height-y-height)
}

// EndPage finishes a page. What is drawn next is on a new one.
func (d *Document) EndPage() {
	var packed bytes.Buffer
	d.packer.Reset(&packed)
	_, _ = d.page.WriteTo(d.packer) // Writing to memory cannot fail.
	_ = d.packer.Close()
	content := d.addStream("/Filter/FlateDecode", packed.Bytes())
	d.pages = append(d.pages, d.add("<</Type/Page/Parent %d 0 R/Resources %d 0 R/MediaBox[0 0 %d %d]/Contents %s>>",
		pageTree, resources, Width, Height, content))
}

// Finish returns the file with the pages that have ended.
func (d *Document) Finish(title string) []byte {
	fonts := d.addOutlineFonts() + d.addReaderFonts()
	info := d.add("<</Title<FEFF%s>>>", utf16Hex(title))
	d.objects[catalog-1] = fmt.Sprintf("<</Type/Catalog/Pages %d 0 R>>", pageTree)
	d.objects[pageTree-1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(d.pages), strings.Join(d.pages, " "))
	d.objects[resources-1] = fmt.Sprintf("<</Font<<%s>>/XObject<<%s>>>>", fonts, d.picture)

	file := []byte("%PDF-1.4\n%\xe2\xe3\xcf\xd3\n") // The second line tells programs that the file is not text.
	index := fmt.Appendf(nil, "xref\n0 %d\n0000000000 65535 f \n", len(d.objects)+1)
	for i, body := range d.objects {
		index = fmt.Appendf(index, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, body)
	}
	return fmt.Appendf(file, "%strailer\n<</Size %d/Root %d 0 R/Info %s>>\nstartxref\n%d\n%%%%EOF\n",
		index, len(d.objects)+1, catalog, info, len(file))
}
