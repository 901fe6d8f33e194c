package outbox

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"net/smtp"
	"net/textproto"
	"net/url"
	"strings"
	"time"
)

// mailer sends each message on a connection of its own. Only a server on this machine may go without TLS.
type mailer struct {
	address     string
	from        *mail.Address
	auth        smtp.Auth
	tls         *tls.Config
	implicitTLS bool
	startTLS    bool
}

func newMailer(config Config) (*mailer, error) {
	server, err := url.Parse(config.SMTP)
	if err != nil || server.Hostname() == "" || (server.Scheme != "smtp" && server.Scheme != "smtps") {
		return nil, errors.New("--smtp must look like smtp://user@host:587 or smtps://user@host:465")
	}
	if _, set := server.User.Password(); set {
		return nil, errors.New("--smtp must not hold the password: give it as STANCHION_SMTP_PASSWORD")
	}
	from, err := mail.ParseAddress(config.From)
	if err != nil {
		return nil, errors.New(`--smtp needs --mail-from, such as "Railway <tickets@example.com>"`)
	}
	host, port := server.Hostname(), "587"
	m := &mailer{from: from, tls: &tls.Config{ServerName: host, MinVersion: tls.VersionTLS12}}
	if server.Scheme == "smtps" {
		m.implicitTLS, port = true, "465"
	} else {
		m.startTLS = host != "localhost" && !net.ParseIP(host).IsLoopback()
	}
	m.address = net.JoinHostPort(host, cmp.Or(server.Port(), port))
	if user := server.User.Username(); user != "" {
		if config.SMTPPassword == "" {
			return nil, errors.New("--smtp names a user, so it needs STANCHION_SMTP_PASSWORD")
		}
		m.auth = smtp.PlainAuth("", user, config.SMTPPassword, host)
	}
	return m, nil
}

func (m *mailer) send(ctx context.Context, message Message) error {
	raw, err := new(net.Dialer).DialContext(ctx, "tcp", m.address)
	if err != nil {
		return err
	}
	defer raw.Close()
	defer context.AfterFunc(ctx, func() { _ = raw.Close() })()
	conn := raw
	if m.implicitTLS {
		conn = tls.Client(raw, m.tls)
	}
	client, err := m.greet(conn)
	if err != nil {
		return fmt.Errorf("cannot start a mail at %s: %w", m.address, err)
	}
	if err := client.Rcpt(message.To); err != nil {
		return withoutText("the recipient", err)
	}
	body, err := client.Data()
	if err == nil {
		_, err = body.Write(m.compose(message))
	}
	if err == nil {
		err = body.Close()
	}
	if err != nil {
		return withoutText("the message", err)
	}
	_ = client.Quit() // The server has taken the message.
	return nil
}

func (m *mailer) greet(conn net.Conn) (*smtp.Client, error) {
	client, err := smtp.NewClient(conn, m.tls.ServerName)
	if err == nil && m.startTLS {
		err = client.StartTLS(m.tls)
	}
	if err == nil && m.auth != nil {
		err = client.Auth(m.auth)
	}
	if err == nil {
		err = client.Mail(m.from.Address)
	}
	return client, err
}

// withoutText keeps the code of a server's reply, whose text tends to quote the recipient.
// Only "no such mailbox" (5.1.1) is final: other refusals are as often the fault of our settings, which can be mended.
func withoutText(what string, err error) error {
	reply, ok := errors.AsType[*textproto.Error](err)
	switch {
	case !ok:
		return err
	case strings.HasPrefix(reply.Msg, "5.1.1 "):
		return fmt.Errorf("%w: the mail server knows no such mailbox", errRefused)
	}
	return fmt.Errorf("the mail server answered %s with %d", what, reply.Code)
}

func (m *mailer) compose(message Message) []byte {
	subject, text := message.words()
	id := sha256.Sum256([]byte(message.ID))
	var out bytes.Buffer
	for _, header := range [][2]string{
		{"From", m.from.String()},
		{"To", (&mail.Address{Address: message.To}).String()},
		{"Subject", mime.BEncoding.Encode("utf-8", subject)},
		{"Date", time.Now().Format(time.RFC1123Z)},
		{"Message-ID", fmt.Sprintf("<%x%s>", id[:16], m.from.Address[strings.LastIndex(m.from.Address, "@"):])},
		{"Auto-Submitted", "auto-generated"},
		{"MIME-Version", "1.0"},
		{"Content-Type", "text/plain; charset=utf-8"},
		{"Content-Transfer-Encoding", "quoted-printable"},
	} {
		out.WriteString(header[0] + ": " + header[1] + "\r\n")
	}
	out.WriteString("\r\n")
	body := quotedprintable.NewWriter(&out)
	_, _ = io.WriteString(body, text) // A buffer takes every write.
	_ = body.Close()
	return out.Bytes()
}
