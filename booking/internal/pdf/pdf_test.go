package pdf

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/internal/testenv"
)

func pageOf(text string) []byte {
	d := New(NewFonts())
	d.Text(50, 50, 400, Style{Size: 14}, text)
	d.EndPage()
	return d.Finish("(title")
}

func TestEachScriptIsPrintedOrPlainlyLeftOut(t *testing.T) {
	for given, want := range map[string]string{
		"Zoe\u0308 Łukasz Şahin Ελένη Иван": "Zoë Łukasz Şahin Ελένη Иван",
		"李伟 張鑫 さくら 김민준":                     "李伟 張鑫 さくら 김민준",
		"Nguyễn Thị":                        "Nguyên Thi",
		"علي 𠮷":                             "□□□ □",
		`a) Tj \ endstream <00>`:            `a) Tj \ endstream <00>`,
	} {
		if got := strings.Join(strings.Fields(testenv.PDFText(t, pageOf(given))), " "); got != want {
			t.Errorf("%s is printed as %s, want %s", given, got, want)
		}
	}
}

func TestChineseLeavesInkThatDiffersByCharacter(t *testing.T) {
	if bytes.Equal(testenv.PDFPage(t, pageOf("李伟"), "1"), testenv.PDFPage(t, pageOf("王娜"), "1")) {
		t.Error("two names look the same, so neither is drawn")
	}
}

func TestMoreGlyphsThanOneFontHoldsWrapOntoLines(t *testing.T) {
	var letters []rune
	for _, span := range [][2]rune{{'A', 'Z'}, {'À', 'ı'}, {'Ŕ', 'ž'}, {'А', 'я'}, {'α', 'ω'}} {
		for r := span[0]; r <= span[1]; r++ {
			letters = append(letters, r)
		}
	}
	lines := strings.Fields(testenv.PDFText(t, pageOf(string(letters))))
	if len(letters) <= glyphsPerFont || len(lines) < 5 || strings.Join(lines, "") != string(letters) {
		t.Errorf("%d letters gave %q", len(letters), lines)
	}
}
