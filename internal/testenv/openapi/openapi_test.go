package openapi

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const sample = `
openapi: 3.1.0
paths:
  /rooms/{room}:
    get:
      responses:
        "200":
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Room"}
        "204": {description: Nothing.}
        4XX: {$ref: "#/components/responses/Later"}
components:
  responses:
    Later:
      headers:
        Retry-After: {required: true}
  schemas:
    Room:
      allOf:
        - {required: [windows], properties: {windows: {type: integer, minimum: 1}}}
        - properties:
            sales: {items: {properties: {opens: {type: string, format: date-time}}}}
`

func TestAnswersThatStrayFromTheFileAreCaught(t *testing.T) {
	spec, err := parse([]byte(sample))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		path            string
		status          int
		mediaType, body string
		want            string
	}{
		{"/rooms/main", 200, "application/json", `{"windows": 2, "sales": [{"opens": "2030-01-01T00:00:00Z"}]}`, ""},
		{"/rooms/main", 204, "", "", ""},
		{"/rooms/main/more", 200, "application/json", `{}`, "no such operation"},
		{"/rooms/main", 500, "", "", "status is not listed"},
		{"/rooms/main", 429, "", "", "Retry-After is missing"},
		{"/rooms/main", 200, "text/html", `<p>`, "media type"},
		{"/rooms/main", 200, "application/json", `{}`, "missing property"},
		{"/rooms/main", 200, "application/json", `{"windows": 0}`, "minimum"},
		{"/rooms/main", 200, "application/json", `{"windows": 2, "sales": [{"opens": "soon"}]}`, "date-time"},
		{"/rooms/main", 200, "application/json", `{"windows": 2, "sales": [{"closes": 1}]}`,
			"/sales/0/closes is not listed"},
	} {
		err := spec.validate(&http.Response{
			Request: httptest.NewRequest(http.MethodGet, c.path, nil), StatusCode: c.status,
			Header: http.Header{"Content-Type": {c.mediaType}},
		}, []byte(c.body))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %d %s: got %v, want %q", c.path, c.status, c.body, err, c.want)
		}
	}
}
