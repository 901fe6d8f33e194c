package payments

import (
	"crypto/rand"
	_ "embed"
	"html/template"
	"log/slog"
	"net/http"

	"golang.org/x/text/language"

	"github.com/stanchion/stanchion/booking/internal/money"
)

//go:embed sandbox.html
var sandboxHTML string

var sandboxTemplate = template.Must(template.New("sandbox").Parse(sandboxHTML))

type sandboxWords struct {
	Lang, Title, Label, Order, Pay, Decline, Back, Declined, Failed, Unknown string
}

var sandboxTexts = []sandboxWords{{
	Lang: "en", Title: "Sandbox payment", Label: "This is a test page. No money is taken and no card is needed.",
	Order: "Order", Pay: "Pay", Decline: "Decline this payment", Back: "Back to the order",
	Declined: "The payment was declined. You can try again.",
	Failed:   "The railway did not confirm the payment. Try again: it counts only once.",
	Unknown:  "This payment link is incomplete. Open your order and choose to pay again.",
}, {
	Lang: "zh-Hans", Title: "沙盒支付", Label: "这是测试页面，不会扣款，也无需银行卡。",
	Order: "订单", Pay: "支付", Decline: "模拟支付失败", Back: "返回订单",
	Declined: "支付未成功，您可以重试。",
	Failed:   "铁路方尚未确认这笔支付。请重试，不会重复计费。",
	Unknown:  "支付链接不完整。请打开订单重新支付。",
}}

// ServeHTTP shows a page on GET. A POST pays, or fails to with outcome=decline.
// ?lang= outranks the browser's language.
func (s *Sandbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, index := language.MatchStrings(languages, r.URL.Query().Get("lang"), r.Header.Get("Accept-Language"))
	words := sandboxTexts[index]
	page, err := s.readPage(r.URL.Path)
	if err != nil {
		showSandbox(w, http.StatusNotFound, words, sandboxPage{}, words.Unknown)
		return
	}
	if r.Method != http.MethodPost {
		showSandbox(w, http.StatusOK, words, page, "")
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, 1<<10)
	page.Paid = r.FormValue("outcome") != "decline"
	switch err := s.call(r.Context(), page.Event); {
	case err != nil:
		slog.Warn("a sandbox callback failed", "order", page.Order, "error", err)
		showSandbox(w, http.StatusBadGateway, words, page, words.Failed)
	case page.Paid:
		http.Redirect(w, r, paidURL(page.ReturnURL), http.StatusSeeOther)
	default:
		showSandbox(w, http.StatusOK, words, page, words.Declined)
	}
}

func showSandbox(w http.ResponseWriter, status int, words sandboxWords, page sandboxPage, notice string) {
	nonce := rand.Text()
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	const policy = "default-src 'none'; img-src data:; base-uri 'none'; frame-ancestors 'none'"
	w.Header().Set("Content-Security-Policy", policy+"; style-src 'nonce-"+nonce+"'")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = sandboxTemplate.Execute(w, map[string]any{ // It fails only when the client has gone.
		"Words": words, "Page": page, "Notice": notice, "Nonce": nonce,
		"Total": money.Format(page.Amount, page.Currency),
	})
}
