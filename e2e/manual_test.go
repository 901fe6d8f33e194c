package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/internal/testenv"
)

var (
	manualCode    = regexp.MustCompile("(?s)```.*?```")
	manualLink    = regexp.MustCompile(`(?:\]\(|src=")([^)"\s:]+)[)"]`)
	manualHeading = regexp.MustCompile(`(?m)^#+ (.+)$`)
	manualDropped = regexp.MustCompile(`[^\pL\pN _-]`)
)

func manualAnchors(prose string) (anchors []string) {
	for _, heading := range manualHeading.FindAllStringSubmatch(prose, -1) {
		words := manualDropped.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestEveryLinkInTheManualResolvesAndTheReadmeListsEveryPage(t *testing.T) {
	readme := filepath.Join(testenv.Root(t), "README.md")
	pages, _ := filepath.Glob(filepath.Join(testenv.Root(t), "docs/*.md"))
	prose := map[string]string{}
	for _, page := range append(pages, readme) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		prose[page] = manualCode.ReplaceAllString(string(text), "")
	}
	for page, text := range prose {
		if page != readme && !strings.Contains(prose[readme], "(docs/"+filepath.Base(page)+")") {
			t.Errorf("the README does not list %s", page)
		}
		for _, link := range manualLink.FindAllStringSubmatch(text, -1) {
			file, anchor, _ := strings.Cut(link[1], "#")
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			_, err := os.Stat(target)
			if err != nil || anchor != "" && !slices.Contains(manualAnchors(prose[target]), anchor) {
				t.Errorf("%s links to %s, which does not exist", filepath.Base(page), link[1])
			}
		}
	}
}
