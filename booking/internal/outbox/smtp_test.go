package outbox

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/http"
	"net/http/httptest"
	"net/mail"
	"net/textproto"
	"strings"
	"testing"
)

// mailServer takes one connection. It offers STARTTLS if it has a certificate.
type mailServer struct {
	tls         *tls.Config
	implicitTLS bool
	toRecipient string
	mechanisms  string // That it offers. The default is "LOGIN PLAIN".
	query       string // Of the mailer's URL.

	commands []string
	data     []byte
}

func (s *mailServer) serve(conn net.Conn) {
	defer conn.Close()
	if s.implicitTLS {
		conn = tls.Server(conn, s.tls)
	}
	text := textproto.NewConn(conn)
	for reply := "220 ready"; text.PrintfLine("%s", reply) == nil; {
		line, err := text.ReadLine()
		if err != nil {
			return
		}
		s.commands = append(s.commands, line)
		switch verb, _, _ := strings.Cut(line, " "); {
		case verb == "STARTTLS" && s.tls != nil:
			_ = text.PrintfLine("220 go ahead")
			text = textproto.NewConn(tls.Server(conn, s.tls))
			_, _ = text.ReadLine() // The client greets again.
			reply = s.extensions()
		case verb == "EHLO":
			reply = s.extensions()
		case line == "AUTH LOGIN":
			for _, prompt := range []string{"Username:", "Password:"} {
				_ = text.PrintfLine("334 %s", base64.StdEncoding.EncodeToString([]byte(prompt)))
				encoded, _ := text.ReadLine()
				answer, _ := base64.StdEncoding.DecodeString(encoded)
				s.commands = append(s.commands, string(answer))
			}
			reply = "235 welcome"
		case verb == "STARTTLS":
			reply = "502 not here"
		case verb == "AUTH":
			reply = "235 welcome"
		case verb == "RCPT" && s.toRecipient != "":
			reply = s.toRecipient
		case verb == "DATA":
			_ = text.PrintfLine("354 go ahead")
			s.data, _ = text.ReadDotBytes()
			reply = "250 taken"
		default:
			reply = "250 fine"
		}
	}
}

func (s *mailServer) extensions() string {
	reply := "250-hello\r\n250-ENHANCEDSTATUSCODES\r\n"
	if s.tls != nil {
		reply += "250-STARTTLS\r\n"
	}
	return reply + "250 AUTH " + cmp.Or(s.mechanisms, "LOGIN PLAIN")
}

// receive has message mailed to s by a mailer that treats it as a server on another machine.
func (s *mailServer) receive(t *testing.T, scheme string, withTLS bool, message Message) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	address := scheme + "://rail@example.com" + s.query
	m, err := newMailer(Config{SMTP: address, From: "铁路 <tickets@rail.test>", SMTPPassword: "pw"})
	if err != nil {
		t.Fatal(err)
	}
	m.address = listener.Addr().String()
	if withTLS {
		certified := httptest.NewTLSServer(nil) // Its certificate is for example.com.
		defer certified.Close()
		s.tls, s.implicitTLS = certified.TLS, scheme == "smtps"
		m.tls.RootCAs = certified.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		if conn, err := listener.Accept(); err == nil {
			s.serve(conn)
		}
	}()
	err = m.send(t.Context(), message)
	<-done
	return err
}

func TestMailArrivesAsWritten(t *testing.T) {
	message := offer
	message.Language, message.Lines = "zh", []string{".", "Bcc: x@example.com", strings.Repeat("北京南 → 上海虹桥 ", 20) + "="}
	for _, scheme := range []string{"smtp", "smtps"} {
		var server mailServer
		if err := server.receive(t, scheme, true, message); err != nil {
			t.Fatal(err)
		}
		want := "AUTH PLAIN " + base64.StdEncoding.EncodeToString([]byte("\x00rail\x00pw")) +
			"|MAIL FROM:<tickets@rail.test>|RCPT TO:<li@example.com>|DATA"
		if got := strings.Join(server.commands, "|"); !strings.Contains(got, want) {
			t.Errorf("%s: the server heard %s", scheme, got)
		}
		letter, err := mail.ReadMessage(bytes.NewReader(server.data))
		if err != nil {
			t.Fatal(err)
		}
		subject, _ := new(mime.WordDecoder).DecodeHeader(letter.Header.Get("Subject"))
		body, _ := io.ReadAll(quotedprintable.NewReader(letter.Body))
		_, text := message.words()
		if subject != "候补成功，请及时支付" || string(body) != text || letter.Header.Get("Bcc") != "" {
			t.Errorf("%s: got %q:\n%s", scheme, subject, body)
		}
	}
}

func TestARelayWithOnlyAuthLoginIsGreetedByADomain(t *testing.T) {
	for query, name := range map[string]string{"": "rail.test", "?helo=out.rail.test": "out.rail.test"} {
		server := mailServer{mechanisms: "XOAUTH2 LOGIN", query: query}
		err := server.receive(t, "smtp", true, offer)
		want := "EHLO " + name + "|STARTTLS|AUTH LOGIN|rail|pw|MAIL FROM:"
		if got := strings.Join(server.commands, "|"); err != nil || !strings.HasPrefix(got, want) {
			t.Errorf("the server heard %s: %v", got, err)
		}
	}
}

func TestNothingGoesToAnotherMachineWithoutTLS(t *testing.T) {
	var server mailServer
	if err := server.receive(t, "smtp", false, offer); err == nil || len(server.commands) != 1 {
		t.Errorf("the server heard %q: %v", server.commands, err)
	}
}

func TestOnlyAnUnknownMailboxIsFinal(t *testing.T) {
	for reply, final := range map[string]bool{
		"550 5.1.1 <li@example.com> unknown": true, "451 4.7.1 <li@example.com> later": false,
		"554 5.7.1 <li@example.com> relay denied": false,
	} {
		server := mailServer{toRecipient: reply}
		err := server.receive(t, "smtps", true, offer)
		if err == nil || errors.Is(err, errRefused) != final || strings.Contains(err.Error(), offer.To) {
			t.Errorf("%s: %v", reply, err)
		}
	}
}
