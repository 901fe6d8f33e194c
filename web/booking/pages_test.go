package bookingpages

import (
	"encoding/json"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/internal/brand"
)

func get(url string) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	Handler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, url, nil))
	return response
}

func TestPagesAreServedUnderAStrictPolicy(t *testing.T) {
	for url, want := range map[string]int{
		"/": 200, "/plan?step=passengers": 200, "/orders/": 200, "/orders/7312000417": 200,
		"/account/": 200, "/account/reset": 200,
		"/account/other": 404, "/orders/1/2": 404, "/assets/1/booking/pages.go": 404, "/assets/1/booking/js/": 404,
	} {
		response := get(url)
		policy := response.Header().Get("Content-Security-Policy")
		if response.Code != want || !strings.HasPrefix(response.Body.String(), "<!doctype html>") {
			t.Errorf("%s: got %d %.20q, want a page with %d", url, response.Code, response.Body, want)
		}
		if !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", url, policy)
		}
	}
}

func TestOnlyThisReleasesAssetsAreKeptForEver(t *testing.T) {
	linked := regexp.MustCompile(`/assets/[^"]+`).FindAllString(get("/").Body.String(), -1)
	if len(linked) == 0 {
		t.Fatal("the page links no assets")
	}
	for _, url := range linked {
		response := get(url)
		if response.Code != http.StatusOK || !strings.Contains(response.Header().Get("Cache-Control"), "immutable") {
			t.Errorf("%s: got %d, %v", url, response.Code, response.Header())
		}
	}
	other := get("/assets/other/shared/poller.js")
	if other.Code != http.StatusOK || other.Header().Get("Cache-Control") != "no-cache" {
		t.Errorf("another release's asset: got %d, %v", other.Code, other.Header())
	}
}

func phrases(t *testing.T, name string) (all map[string]string) {
	t.Helper()
	if err := json.Unmarshal(must(files.ReadFile(name)), &all); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	maps.DeleteFunc(all, func(key, _ string) bool { return path.Ext(key) == ".one" })
	return all
}

func TestEveryLanguageHasTheSamePhrasesAndPlaceholders(t *testing.T) {
	outline := func(name string) map[string]string {
		all := phrases(t, name)
		for key, phrase := range all {
			placeholders := regexp.MustCompile(`\{\w+\}`).FindAllString(phrase, -1)
			all[key] = key + strings.Join(slices.Sorted(slices.Values(placeholders)), "")
		}
		return all
	}
	english := outline("translations/en.json")
	for _, name := range must(fs.Glob(files, "translations/*.json")) {
		other := outline(name)
		for key, want := range english {
			if other[key] != want {
				t.Errorf("%s: got %q, want %q", name, other[key], want)
			}
		}
		if len(other) != len(english) {
			t.Errorf("%s has %d phrases, and English %d", name, len(other), len(english))
		}
	}
}

func TestScriptsAskOnlyForPhrasesThatExist(t *testing.T) {
	english, asked := phrases(t, "translations/en.json"), 0
	for _, name := range must(fs.Glob(files, "js/*.js")) {
		script := string(must(files.ReadFile(name)))
		for _, call := range regexp.MustCompile(`\bt\("([^"]+)"`).FindAllStringSubmatch(script, -1) {
			if asked++; english[call[1]] == "" {
				t.Errorf("%s asks for %q", name, call[1])
			}
		}
	}
	if asked == 0 {
		t.Error("no script asks for a phrase")
	}
}

func TestARailwaysBrandReachesThePageAsText(t *testing.T) {
	handler := Branded(brand.Brand{
		Name: `Hill & "Dale" </title>`, TermsURL: "https://rail.test/terms?a=1&b=2",
		Colour: &brand.Colour{0xb0, 0, 0x3a},
		Logo:   brand.Logo{Name: "logo.png", ContentType: "image/png", Content: "picture"},
	})
	fetch := func(url string) string {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, url, nil))
		return response.Body.String()
	}
	all := fetch("/")
	for _, url := range regexp.MustCompile(`/assets/\w+/brand/[^"]+`).FindAllString(all, -1) {
		if all += fetch(url); strings.Contains(get("/").Body.String(), path.Dir(url)) {
			t.Errorf("%s would be kept by browsers after a change of brand", url)
		}
	}
	for _, want := range []string{
		"<title>Hill &amp; &#34;Dale&#34; &lt;/title&gt;</title>", `href="https://rail.test/terms?a=1&amp;b=2"`,
		"picture", "--accent:#b0003a",
	} {
		if !strings.Contains(all, want) {
			t.Errorf("%s is not in %s", want, all)
		}
	}
}
