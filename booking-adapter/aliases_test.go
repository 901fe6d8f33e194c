package adapter

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stanchion/stanchion/session"
)

func TestTheGuardAndTheClientWorkUnderThisPackagesNames(t *testing.T) {
	signer := session.NewPassSigner([]string{"secret"})
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/_stanchion/keys" {
			_ = json.NewEncoder(w).Encode(signer.Keys())
			return
		}
		http.Error(w, `{"code": "no_session"}`, http.StatusNotFound)
	}))
	defer gateway.Close()

	guard, err := NewGuard(GuardConfig{Keys: KeysAt(gateway.URL + "/_stanchion/keys")})
	equal(t, err, nil)
	request, answer := httptest.NewRequest(http.MethodPost, "/", nil), httptest.NewRecorder()
	request.Header.Set(PassHeader, signer.Sign(Pass{Room: "main", SessionID: "s1"}, time.Now()))
	guard.Require(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pass, _ := PassFrom(r.Context())
		fmt.Fprint(w, pass.SessionID)
	})).ServeHTTP(answer, request)
	equal(t, answer.Body.String(), "s1")

	client, err := NewClient(ClientConfig{URL: gateway.URL, Token: "token"})
	equal(t, err, nil)
	_, err = client.Session(t.Context(), "s1")
	equal(t, errors.Is(err, ErrSessionGone), true)
}
