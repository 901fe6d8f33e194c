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
)

func get(url string, header ...string) *httptest.ResponseRecorder {
	request, response := httptest.NewRequest(http.MethodGet, url, nil), httptest.NewRecorder()
	if len(header) > 0 {
		request.Header.Set(header[0], header[1])
	}
	Handler().ServeHTTP(response, request)
	return response
}

func TestPagesAreServedUnderAStrictPolicy(t *testing.T) {
	for url, want := range map[string]int{
		"/": 200, "/plan?step=passengers": 200, "/orders/": 200, "/orders/7312000417": 200, "/account/": 200, "/account/reset": 200,
		"/account/other": 404, "/orders/1/2": 404, "/assets/booking/pages.go": 404, "/assets/booking/js/": 404,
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

func TestAssetsAreRevalidatedByTag(t *testing.T) {
	for _, url := range []string{"/assets/booking/js/app.js", "/assets/shared/poller.js"} {
		first := get(url)
		if kind := first.Header().Get("Content-Type"); first.Code != http.StatusOK || !strings.Contains(kind, "javascript") {
			t.Errorf("%s: got %d, %s", url, first.Code, kind)
		}
		if again := get(url, "If-None-Match", first.Header().Get("ETag")); again.Code != http.StatusNotModified {
			t.Errorf("%s with its tag: got %d, want 304", url, again.Code)
		}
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
			all[key] = key + strings.Join(slices.Sorted(slices.Values(regexp.MustCompile(`\{\w+\}`).FindAllString(phrase, -1))), "")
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
		for _, call := range regexp.MustCompile(`\bt\("([^"]+)"`).FindAllStringSubmatch(string(must(files.ReadFile(name))), -1) {
			if asked++; english[call[1]] == "" {
				t.Errorf("%s asks for %q", name, call[1])
			}
		}
	}
	if asked == 0 {
		t.Error("no script asks for a phrase")
	}
}
