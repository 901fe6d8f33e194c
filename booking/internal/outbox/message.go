package outbox

import (
	"strings"
	"time"

	"golang.org/x/text/language"
)

// Kind is what a message is about.
type Kind string

// The kinds of message.
const (
	Confirmed     Kind = "confirmed"
	WaitlistOffer Kind = "waitlist_offer"
	Cancelled     Kind = "cancelled"
	RunCancelled  Kind = "run_cancelled"
	Refunded      Kind = "refunded"
	PasswordReset Kind = "password_reset"
)

// Message is one piece of news for one person. The outbox words it.
type Message struct {
	ID       string    `json:"id"` // The same for the same news, such as "confirmed-ORDER".
	Kind     Kind      `json:"kind"`
	To       string    `json:"to"`                 // As document.Contact cleans it.
	Language string    `json:"language,omitempty"` // A tag, or an Accept-Language header.
	Order    string    `json:"order,omitempty"`
	Lines    []string  `json:"lines,omitempty"` // Facts that need no translation, such as one ticket each.
	Link     string    `json:"link,omitempty"`
	Deadline time.Time `json:"deadline,omitzero"` // Shown in its own time zone.
	// Account owns the message, whatever its address, which nobody has verified. It is zero for a guest, and is never sent.
	Account int64 `json:"-"`
}

type wording struct {
	kinds           map[Kind][2]string // Subject and first sentence.
	order, deadline string
}

var (
	languages = language.NewMatcher([]language.Tag{language.English, language.SimplifiedChinese})
	wordings  = []wording{{
		order: "Order: ", deadline: "Valid until: ",
		kinds: map[Kind][2]string{
			Confirmed:     {"Your tickets are confirmed", "We have your payment. Bring each passenger's document to the train."},
			WaitlistOffer: {"Seats are held for you", "Seats came free for your waitlisted order. Pay in time to keep them."},
			Cancelled:     {"Your order is cancelled", "Your order is cancelled, and no seats are held for it."},
			RunCancelled:  {"Your train is cancelled", "We are sorry: your train will not run. What you paid for it is refunded in full."},
			Refunded:      {"Your refund is on its way", "Your tickets are refunded. The money goes back the way it came."},
			PasswordReset: {"Reset your password", "Open the link to choose a new password. If you did not ask for it, ignore this message."},
		},
	}, {
		order: "订单号：", deadline: "有效期至：",
		kinds: map[Kind][2]string{
			Confirmed:     {"购票成功", "我们已收到您的付款。乘车时请携带每位乘客的证件。"},
			WaitlistOffer: {"候补成功，请及时支付", "已为您的候补订单保留席位，请在期限内完成支付。"},
			Cancelled:     {"订单已取消", "您的订单已取消，席位不再保留。"},
			RunCancelled:  {"列车停运通知", "很抱歉，您所购列车已停运，已付票款将全额退还。"},
			Refunded:      {"退票成功", "您的车票已退，退款将按原支付方式退回。"},
			PasswordReset: {"重置密码", "请打开链接设置新密码。如非本人操作，请忽略本消息。"},
		},
	}}
)

func (m Message) words() (subject, text string) {
	_, index := language.MatchStrings(languages, m.Language)
	words := wordings[index]
	lines := []string{words.kinds[m.Kind][1], ""}
	if m.Order != "" {
		lines = append(lines, words.order+m.Order)
	}
	lines = append(lines, m.Lines...)
	if !m.Deadline.IsZero() {
		lines = append(lines, words.deadline+m.Deadline.Format("2006-01-02 15:04 (UTC-07:00)"))
	}
	if m.Link != "" {
		lines = append(lines, "", m.Link)
	}
	return words.kinds[m.Kind][0], strings.Join(lines, "\n") + "\n"
}
