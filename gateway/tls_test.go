package gateway_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stanchion/stanchion/gateway"
	"github.com/stanchion/stanchion/internal/testenv"
)

// issue writes a new self-signed certificate and its key, and returns a config that trusts only that one.
func issue(t *testing.T, certFile, keyFile string) *tls.Config {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, certErr := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, keyErr := x509.MarshalPKCS8PrivateKey(private)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	err := errors.Join(certErr, keyErr, os.WriteFile(certFile, text, 0o600),
		os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(text)
	return &tls.Config{RootCAs: roots}
}

func TestAnHTTPSOriginWithAPrivateCertificateForAnotherName(t *testing.T) {
	t.Parallel()
	origin := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Name", r.TLS.ServerName)
	}))
	origin.Config.ErrorLog = log.New(io.Discard, "", 0)
	origin.StartTLS()
	defer origin.Close()
	block := &pem.Block{Type: "CERTIFICATE", Bytes: origin.Certificate().Raw}
	authority := write(t, t.TempDir(), "ca.pem", string(pem.EncodeToMemory(block)))
	// Reading the system's authorities can take longer than a handshake may, on a busy machine with the race detector.
	if _, err := x509.SystemCertPool(); err != nil {
		t.Fatal(err)
	}
	s := newSite(t, func(c *gateway.Config) {
		c.Origin, c.OriginCA, c.OriginName = origin.URL, authority, "example.com"
		c.Rooms = []gateway.Room{
			{Name: "main"},
			{Name: "name", Paths: []string{"/name"}, OriginName: new("other.example")},
			{Name: "ca", Paths: []string{"/ca"}, OriginCA: new("")},
		}
	})
	s.app().get("/").expect(200).hasHeader("Name", "example.com")
	s.app().get("/name").expect(502)
	s.app().get("/ca").expect(502)
}

func TestTLSAndANewCertificateWithoutARestart(t *testing.T) {
	t.Parallel()
	certFile, keyFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	trust := issue(t, certFile, keyFile)
	s := newSite(t, func(c *gateway.Config) { c.TLSCert, c.TLSKey = certFile, keyFile })
	browser := s.browser()
	browser.client.Transport.(*http.Transport).TLSClientConfig = trust
	if joined := browser.post(api+"join").has("state", "admitted"); !joined.cookies[0].Secure {
		t.Errorf("the cookie is %v", joined.cookies[0])
	}
	body := strings.Repeat("b", 50<<10)
	got := browser.send("POST", "/", body).seen()
	if got.Body != body || got.Header.Get("X-Forwarded-Proto") != "https" {
		t.Errorf("the origin saw %v", got.Header)
	}
	renewed := issue(t, certFile, keyFile)
	testenv.Eventually(t, "the new certificate is served", func() bool {
		socket, err := tls.Dial("tcp", strings.TrimPrefix(s.url, "https://"), renewed)
		return err == nil && socket.Close() == nil
	})
	browser.post(api+"poll").has("state", "admitted") // It trusts only the old one, so this is its old connection.
}
