package httpapi

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/internal/problem"
)

type outcome struct {
	Status              int
	Code, Field, Detail string
}

func ask(t *testing.T, handler http.Handler, method, path, body string) (outcome, http.Header) {
	t.Helper()
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(body)))
	var got outcome
	if err := json.Unmarshal(w.Body.Bytes(), &got); err != nil {
		t.Fatalf("%s %s answers %q: %v", method, path, w.Body, err)
	}
	got.Status = w.Code
	return got, w.Header()
}

func TestBodiesAreReadOrRefusedByField(t *testing.T) {
	const utf16 = "\xff\xfe{\x00\"\x00n\x00\"\x00:\x007\x00}\x00"
	for _, c := range []struct {
		body   string
		strict bool
		status int
		field  string
	}{
		{`{"n":7}`, true, 200, ""},
		{"\ufeff{\"n\":7}", false, 200, ""},
		{utf16, true, 200, ""},
		{`{"n":7,"more":1}`, false, 200, ""},
		{`{"n":7,"more":1}`, true, 422, "more"},
		{`{"n":"7"}`, false, 422, "n"},
		{`{"inner":{"on":3}}`, true, 422, "inner.on"},
		{`{"inner":{"off":true}}`, true, 422, "inner"},
		{`{"at":"noon"}`, true, 422, "at"},
		{`{"n":7} {}`, false, 400, ""},
		{`[]`, false, 400, ""},
		{``, false, 400, ""},
		{`null`, true, 400, ""},
		{"{\"\xff\":1}", true, 400, ""},
		{`{"n":7}` + strings.Repeat(" ", 1024), false, 413, ""},
	} {
		body := Body{MaxBytes: 1024, Strict: c.strict, Malformed: "bad"}
		body.Invalid = func(field, rule string) *problem.Problem {
			return problem.New(422, "invalid", rule).With("field", field)
		}
		var into struct {
			N     int       `json:"n"`
			At    time.Time `json:"at"`
			Inner struct {
				On bool `json:"on"`
			} `json:"inner"`
		}
		got, _ := ask(t, API{}.Serve(func(w http.ResponseWriter, r *http.Request) error {
			if err := body.Read(w, r, &into); err != nil {
				return err
			}
			return Answer(w, http.StatusOK, struct{}{})
		}), "POST", "/", c.body)
		if got.Status != c.status || got.Field != c.field || c.status == 200 && into.N != 7 {
			t.Errorf("%.30q, strict %t: got %+v and n = %d", c.body, c.strict, got, into.N)
		}
	}
}

func TestOnlyAFaultIsLoggedAndItsCauseIsNotShown(t *testing.T) {
	var log strings.Builder
	errOwn := errors.New("own")
	api := API{Fault: problem.New(500, "internal", "It failed."), Log: slog.New(slog.NewTextHandler(&log, nil))}
	api.Explain = func(err error) *problem.Problem {
		if errors.Is(err, errOwn) {
			return problem.New(409, "own", "")
		}
		return nil
	}
	for code, err := range map[string]error{
		"gone": problem.New(410, "gone", ""), "own": errOwn, "internal": errors.New("disk on fire"),
	} {
		log.Reset()
		got, _ := ask(t, api.Serve(func(http.ResponseWriter, *http.Request) error { return err }), "GET", "/", "")
		logged := strings.Contains(log.String(), "disk on fire")
		if got.Code != code || logged != (code == "internal") || strings.Contains(got.Detail, "disk") {
			t.Errorf("%v: got %+v, and logged %q", err, got, log.String())
		}
	}
}

func TestAWrongMethodIsToldApartFromAnUnknownPath(t *testing.T) {
	api, mux := API{Name: "test"}, http.NewServeMux()
	mux.Handle("PUT /v1/things/{id}", http.NotFoundHandler())
	mux.Handle("/v1/", api.Serve(api.NoRoute(mux)))
	if got, header := ask(t, mux, "POST", "/v1/things/1", ""); got.Status != 405 || header.Get("Allow") != "PUT" {
		t.Errorf("a wrong method: %+v, Allow %q", got, header.Values("Allow"))
	}
	if got, _ := ask(t, mux, "PUT", "/v1/others/1", ""); got.Code != "not_found" {
		t.Errorf("an unknown path: %+v", got)
	}
}

func TestOnlyTheBearerOfTheSecretPasses(t *testing.T) {
	for header, want := range map[string]bool{
		"Bearer s3": true, "bearer  s3 ": true, "Basic s3": false, "s3": false, "Bearer s": false, "": false,
	} {
		r := &http.Request{Header: http.Header{"Authorization": {header}}}
		if got := SameSecret(Bearer(r), "s3"); got != want {
			t.Errorf("%q passes: %t", header, got)
		}
	}
	if SameSecret("", "") {
		t.Error("a secret that is not set lets in a request without a token")
	}
}
