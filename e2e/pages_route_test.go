package e2e

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/internal/testenv"
)

// pagesRoute is a timetable's folder, and two of its stations with trains both ways, as a passenger types them.
type pagesRoute struct {
	feed                                 string
	from, to, fromInChinese, toInChinese string
}

// chosenRoute is on the built-in line, or with STANCHION_TEST_LINE=viarail on that real feed.
func chosenRoute(t *testing.T) pagesRoute {
	if os.Getenv("STANCHION_TEST_LINE") == "viarail" {
		return pagesRoute{testenv.Feed(t, "viarail"), "toronto", "montreal", "toronto", "montreal"}
	}
	feed := filepath.Join(testenv.Root(t), "booking/internal/timetable/builtin")
	return pagesRoute{feed, "Beijing", "Shanghai", "北京", "上海"}
}

// editable returns the route on a copy of its feed.
func (r pagesRoute) editable(t *testing.T) pagesRoute {
	t.Helper()
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS(r.feed)); err != nil {
		t.Fatal(err)
	}
	r.feed = folder
	return r
}

// edit changes every cell of some columns in one of the feed's files.
func (r pagesRoute) edit(t *testing.T, file string, change func(cell string) string, columns ...string) {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(readFiles(t, filepath.Join(r.feed, file)))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, column := range columns {
		at := slices.Index(rows[0], column)
		for _, row := range rows[1:] {
			row[at] = change(row[at])
		}
	}
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
		t.Fatal(err)
	}
	writeFile(t, r.feed, file, text.String())
}

// startsOrder fills in the order form for the first train of a day, in second class.
func (s *shopper) startsOrder(route pagesRoute, date, name, document string) {
	s.t.Helper()
	s.visit("/plan")
	s.searches(route.from, route.to, date)
	s.until(`document.querySelector(".train time")?.dateTime.startsWith(%q)`, date)
	s.tap(".offer[data-class=second]")
	s.names(0, name, document)
}

func (s *shopper) orders(route pagesRoute, date, name, document string) {
	s.t.Helper()
	s.startsOrder(route, date, name, document)
	s.tap("#place")
}
