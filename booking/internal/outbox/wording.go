package outbox

import (
	"slices"
	"strings"

	"golang.org/x/text/language"

	"github.com/stanchion/stanchion/internal/brand"
)

// wording is all that messages say in one language.
type wording struct {
	kinds map[Kind]opening
	labels
}

type labels struct{ tag, order, deadline, code, terms, privacy string }

type opening struct{ subject, text string }

var (
	languages = language.NewMatcher([]language.Tag{language.English, language.SimplifiedChinese})
	wordings  = []wording{english, chinese}

	englishLabels = labels{"en", "Order: ", "Valid until: ", "The ticket's code", "Terms of travel", "Privacy"}
	chineseLabels = labels{"zh-Hans", "订单号：", "有效期至：", "车票二维码", "乘车条款", "隐私政策"}
)

var english = wording{labels: englishLabels, kinds: map[Kind]opening{
	Confirmed: {"Your tickets are confirmed",
		"We have your payment. Bring each passenger's ticket and document to the train."},
	Exchanged: {"Your tickets are exchanged",
		"The tickets below replace your earlier ones, which are no longer valid. " +
			"Any money that is due to you goes back the way it came."},
	WaitlistOffer: {"Seats are held for you",
		"Seats came free for your waitlisted order. Pay in time to keep them."},
	WaitlistEnded: {"No seats came free",
		"We are sorry: no seats came free for your waitlisted order. Nothing was charged."},
	Cancelled: {"Your order is cancelled",
		"Your order is cancelled, and no seats are held for it."},
	Expired: {"Your order has expired",
		"No payment reached us in time, so the seats are no longer held. A payment that arrives late is returned."},
	RunCancelled: {"Your train is cancelled",
		"We are sorry: a train of this order will not run. " +
			"The tickets below are cancelled, and whatever you paid for them is refunded in full. " +
			"Any other ticket stays valid, and can be refunded without a fee until its train leaves."},
	TrainChanged: {"Your journey has changed",
		"The times or seats of the tickets below have changed, and are now as shown. " +
			"If that does not suit you, you can give them up without a fee."},
	Delayed: {"Your train is delayed",
		"We are sorry: your train is expected to run late, by the minutes shown below. Your tickets stay valid."},
	OnTime: {"Your train is on time", "Your train is now expected to run on time."},
	NotHonoured: {"Your tickets can no longer be used",
		"We are sorry: the train of these tickets no longer runs, no longer stops at your station, or has no room. " +
			"You can refund them without a fee, or ask the railway's staff."},
	Revoked: {"The railway has cancelled your tickets",
		"The railway has cancelled these tickets. Whatever you paid for them is refunded in full."},
	Refunded: {"Your refund is on its way",
		"Your tickets are refunded. The money goes back the way it came."},
	ChargeReturned: {"A payment is being returned",
		"A payment for this order arrived too late, or a second time. It goes back in full, the way it came."},
	PasswordReset: {"Reset your password",
		"Open the link to choose a new password. If you did not ask for it, ignore this message."},
	ConfirmContact: {"Confirm your contact details",
		"Open the link and log in, to confirm that this is how to reach you. It can then reset your password. " +
			"If you have no account with us, ignore this message."},
}}

var chinese = wording{labels: chineseLabels, kinds: map[Kind]opening{
	Confirmed:     {"购票成功", "我们已收到您的付款。乘车时请携带每位乘客的车票和证件。"},
	Exchanged:     {"改签成功", "以下车票已取代原车票，原车票不再有效。如有应退差额，将按原支付方式退回。"},
	WaitlistOffer: {"候补成功，请及时支付", "已为您的候补订单保留席位，请在期限内完成支付。"},
	WaitlistEnded: {"候补未成功", "很抱歉，您的候补订单未等到席位，未产生任何扣款。"},
	Cancelled:     {"订单已取消", "您的订单已取消，席位不再保留。"},
	Expired:       {"订单已过期", "我们未在期限内收到付款，席位不再保留。逾期到账的款项将予退还。"},
	RunCancelled: {"列车停运通知",
		"很抱歉，本订单有列车停运。以下车票已取消，如已付款将全额退还。其他车票仍然有效，开车前可免费退票。"},
	TrainChanged: {"行程变更通知", "以下车票的时刻或席位有变，最新信息如下。如不合适，可免费退订。"},
	Delayed:      {"列车晚点通知", "很抱歉，您乘坐的列车预计晚点，晚点分钟数如下。车票仍然有效。"},
	OnTime:       {"列车正点通知", "您乘坐的列车现预计正点运行。"},
	NotHonoured: {"车票已无法使用",
		"很抱歉，以下车票的列车已不再开行、不再停靠您的车站或已无席位。您可免费退票，或联系铁路工作人员。"},
	Revoked:        {"车票已被铁路方取消", "铁路方已取消以下车票，如已付款将全额退还。"},
	Refunded:       {"退票成功", "您的车票已退，退款将按原支付方式退回。"},
	ChargeReturned: {"款项退回通知", "此订单有一笔付款逾期到账或重复支付，将按原支付方式全额退回。"},
	PasswordReset:  {"重置密码", "请打开链接设置新密码。如非本人操作，请忽略本消息。"},
	ConfirmContact: {"请确认联系方式",
		"请打开链接并登录，以确认此联系方式属于您，确认后可用于重置密码。如您未注册账户，请忽略本消息。"},
}}

func (m Message) wording() wording {
	_, index := language.MatchStrings(languages, m.Language)
	return wordings[index]
}

// words returns the message as plain text, without the railway's name.
func (m Message) words() (subject, text string) {
	opening := m.wording().kinds[m.Kind]
	lines := append([]string{opening.text, ""}, m.facts()...)
	if m.Link != "" {
		lines = append(lines, "", m.Link)
	}
	return opening.subject, strings.Join(lines, "\n") + "\n"
}

// facts are the lines between the opening and the link.
func (m Message) facts() (lines []string) {
	words := m.wording()
	if m.Order != "" {
		lines = append(lines, words.order+m.Order)
	}
	lines = append(lines, m.Lines...)
	if !m.Deadline.IsZero() {
		lines = append(lines, words.deadline+m.Deadline.Format("2006-01-02 15:04 (UTC-07:00)"))
	}
	return lines
}

// signOff is what follows the text. Only a confirmation has the links, since a message to a phone is paid by length.
func (m Message) signOff(b brand.Brand) (text string) {
	if b.Name != "" {
		text = "\n" + b.Name + "\n"
	}
	if m.Kind == Confirmed || m.Kind == Exchanged {
		for _, link := range m.wording().legal(b) {
			text += link.Label + " " + link.URL + "\n"
		}
	}
	return text
}

type link struct{ Label, URL string }

func (w wording) legal(b brand.Brand) []link {
	links := []link{{w.terms, b.TermsURL}, {w.privacy, b.PrivacyURL}}
	return slices.DeleteFunc(links, func(l link) bool { return l.URL == "" })
}
