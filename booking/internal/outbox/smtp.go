package outbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/mail"
	"net/url"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"github.com/stanchion/stanchion/internal/brand"
)

// mechanisms are the ways to log in, in order of preference. The first two send the password, which TLS protects.
var mechanisms = []gomail.SMTPAuthType{
	gomail.SMTPAuthPlain, gomail.SMTPAuthLogin,
	gomail.SMTPAuthSCRAMSHA256, gomail.SMTPAuthSCRAMSHA1, gomail.SMTPAuthCramMD5,
}

// mailer sends each message on a connection of its own. Only a server on this machine may go without TLS.
type mailer struct {
	address     string
	from        *mail.Address
	tls         *tls.Config
	implicitTLS bool
	options     []gomail.Option
	brand       brand.Brand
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
	host, port, startTLS := server.Hostname(), "587", gomail.NoTLS
	from.Name = cmp.Or(from.Name, config.Brand.Name)
	m := &mailer{from: from, brand: config.Brand, tls: &tls.Config{ServerName: host, MinVersion: tls.VersionTLS12}}
	if server.Scheme == "smtps" {
		m.implicitTLS, port = true, "465"
	} else if host != "localhost" && !net.ParseIP(host).IsLoopback() {
		startTLS = gomail.TLSMandatory
	}
	m.address = net.JoinHostPort(host, cmp.Or(server.Port(), port))
	m.options = []gomail.Option{
		gomail.WithHELO(cmp.Or(server.Query().Get("helo"), m.domain())),
		gomail.WithTLSPolicy(startTLS), gomail.WithTLSConfig(m.tls),
		gomail.WithTimeout(sendTimeout), gomail.WithoutNoop(), gomail.WithoutRset(),
	}
	if user := server.User.Username(); user != "" {
		if config.SMTPPassword == "" {
			return nil, errors.New("--smtp names a user, so it needs STANCHION_SMTP_PASSWORD")
		}
		m.options = append(m.options, gomail.WithUsername(user), gomail.WithPassword(config.SMTPPassword),
			gomail.WithOpportunisticSMTPAuth(mechanisms...))
	}
	return m, nil
}

// domain is the sender's.
func (m *mailer) domain() string { return m.from.Address[strings.LastIndex(m.from.Address, "@")+1:] }

func (m *mailer) send(ctx context.Context, message Message) error {
	letter, err := m.compose(message)
	if err != nil {
		return err
	}
	// The connection is opened here so that it is closed whatever happens, and as soon as ctx ends.
	raw, err := new(net.Dialer).DialContext(ctx, "tcp", m.address)
	if err != nil {
		return err
	}
	defer raw.Close()
	defer context.AfterFunc(ctx, func() { _ = raw.Close() })()
	connect := gomail.WithDialContextFunc(func(context.Context, string, string) (net.Conn, error) {
		if m.implicitTLS {
			return tls.Client(raw, m.tls), nil
		}
		return raw, nil
	})
	client, err := gomail.NewClient(m.tls.ServerName, append([]gomail.Option{connect}, m.options...)...)
	if err != nil {
		return err
	}
	if err := client.DialAndSendWithContext(ctx, letter); !letter.IsDelivered() {
		return m.withoutText(err)
	}
	return nil
}

// withoutText keeps the code of a server's reply to a message, whose text tends to quote the recipient.
// Only "no such mailbox" is final: other refusals are as often the fault of our settings, which can be mended.
func (m *mailer) withoutText(err error) error {
	refusal, ok := errors.AsType[*gomail.SendError](err)
	switch {
	case !ok:
		return fmt.Errorf("cannot start a mail at %s: %w", m.address, err)
	case refusal.Reason == gomail.ErrSMTPRcptTo && refusal.EnhancedStatusCode() == "5.1.1":
		return fmt.Errorf("%w: the mail server knows no such mailbox", errRefused)
	}
	return fmt.Errorf("%s failed at %s: %d %s",
		refusal.Reason, m.address, refusal.ErrorCode(), refusal.EnhancedStatusCode())
}

func (m *mailer) compose(message Message) (*gomail.Msg, error) {
	subject, text := message.words()
	id := sha256.Sum256([]byte(message.ID))
	letter := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	letter.FromMailAddress(m.from)
	letter.ToMailAddress(&mail.Address{Address: message.To})
	letter.Subject(subject)
	letter.SetMessageIDWithValue(fmt.Sprintf("%x@%s", id[:16], m.domain()))
	letter.SetGenHeader("Auto-Submitted", "auto-generated")
	for _, ticket := range message.Tickets {
		text += "\n" + ticket.Line + "\n" + ticket.Barcode + "\n"
	}
	letter.SetBodyString(gomail.TypeTextPlain, text+message.signOff(m.brand))
	if len(message.Tickets) == 0 && m.brand == (brand.Brand{}) {
		return letter, nil
	}
	return letter, illustrate(letter, message, m.brand)
}
