package outbox

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"database/sql"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stanchion/stanchion/booking/internal/database"
	"github.com/stanchion/stanchion/booking/internal/database/databasetest"
	"github.com/stanchion/stanchion/booking/internal/vault"
)

const hookSecret = "a webhook secret of 32 or more characters"

var offer = Message{
	ID: "offer-1", Kind: WaitlistOffer, To: "li@example.com", Order: "7312", Lines: []string{"G1 7/12A"},
	Link:     "https://rail.test/orders/7312#t",
	Deadline: time.Date(2027, 1, 2, 15, 4, 0, 0, time.FixedZone("", 8*3600)),
}

// receiver is a webhook that checks signatures, with the outboxes that post to it.
type receiver struct {
	*testing.T
	db     *database.DB
	vault  *vault.Vault
	url    string
	status atomic.Int64
	got    chan map[string]any
	now    time.Time
}

func newReceiver(t *testing.T, db *database.DB) *receiver {
	r := &receiver{
		T: t, db: db, vault: vault.New(vault.Keys{Current: hookSecret}), got: make(chan map[string]any, 100),
		now: time.Now(),
	}
	r.status.Store(http.StatusNoContent)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		mac := hmac.New(sha256.New, []byte(hookSecret))
		id, timestamp := request.Header.Get("Webhook-Id"), request.Header.Get("Webhook-Timestamp")
		mac.Write([]byte(id + "." + timestamp + "." + string(body)))
		signature := "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
		var message map[string]any
		if json.Unmarshal(body, &message) != nil || request.Header.Get("Webhook-Signature") != signature {
			t.Errorf("badly signed: %s", body)
		}
		r.got <- message
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(int(r.status.Load()))
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	_, err := db.ExecContext(t.Context(), `DELETE FROM outbox`)
	r.must(err)
	return r
}

func (r *receiver) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// node is a newly started backend.
func (r *receiver) node() *Outbox {
	box, err := New(r.db, r.vault, Config{Webhook: r.url, WebhookSecret: hookSecret})
	r.must(err)
	box.now = func() time.Time { return r.now }
	return box
}

// after lets time pass, delivers what is due, and checks how many posts that made and how many messages still wait.
func (r *receiver) after(wait time.Duration, posts, waiting int) {
	r.Helper()
	r.now = r.now.Add(wait)
	before, box := len(r.got), r.node()
	r.must(box.deliverDue(r.Context()))
	if left, err := box.waiting(r.Context()); len(r.got)-before != posts || left != waiting || err != nil {
		r.Fatalf("%d posts and %d waiting, want %d and %d: %v", len(r.got)-before, left, posts, waiting, err)
	}
}

func TestDelivery(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, fresh func(*testing.T) database.Config) {
		db := databasetest.Open(t, fresh(t))
		for name, test := range map[string]func(*receiver){
			"a message is worded and sent once":      sentOnce,
			"it outlasts an outage and a restart":    outlastsOutage,
			"it outlasts the node that claimed it":   outlastsClaim,
			"it is given up after three days":        givenUp,
			"nodes share the work":                   shared,
			"it is stored sealed, and can be erased": erased,
		} {
			t.Run(name, func(t *testing.T) { test(newReceiver(t, db)) })
		}
	})
}

func sentOnce(r *receiver) {
	box := r.node()
	ctx, stop := context.WithCancel(r.Context())
	var running sync.WaitGroup
	running.Go(func() { box.Run(ctx) })
	r.must(box.Add(ctx, offer, offer))
	const want = "Seats came free for your waitlisted order. Pay in time to keep them.\n\nOrder: 7312\nG1 7/12A\n" +
		"Valid until: 2027-01-02 15:04 (UTC+08:00)\n\nhttps://rail.test/orders/7312#t\n"
	if got := <-r.got; got["text"] != want || got["to"] != offer.To || got["kind"] != "waitlist_offer" {
		r.Errorf("got %q", got)
	}
	for waiting := 1; waiting > 0; time.Sleep(time.Millisecond) {
		waiting, _ = box.waiting(ctx)
	}
	stop()
	running.Wait()
	r.must(box.sweep(r.Context()))
	r.must(box.Add(r.Context(), offer))
	r.after(remember+time.Second, 0, 0)
	r.must(box.sweep(r.Context()))
	r.must(box.Add(r.Context(), offer))
	r.after(0, 1, 0)
}

func outlastsOutage(r *receiver) {
	r.must(r.node().Add(r.Context(), offer))
	r.status.Store(http.StatusBadGateway)
	r.after(0, 1, 1)
	r.after(firstRetry/2, 0, 1)
	r.status.Store(http.StatusFound)
	r.after(firstRetry/2, 1, 1)
	r.status.Store(http.StatusOK)
	r.after(firstRetry, 0, 1)
	r.after(firstRetry, 1, 0)
}

func outlastsClaim(r *receiver) {
	r.must(r.node().Add(r.Context(), offer))
	_, err := r.node().claim(r.Context())
	r.must(err)
	r.after(0, 0, 1)
	r.after(lease, 1, 0)
}

func givenUp(r *receiver) {
	r.must(r.node().Add(r.Context(), offer))
	r.status.Store(http.StatusInternalServerError)
	r.after(giveUpAfter-time.Minute, 1, 1)
	r.after(2*time.Minute, 1, 0)
}

func shared(r *receiver) {
	var messages []Message
	for i := range 40 {
		messages = append(messages, Message{ID: fmt.Sprint(i), Kind: Confirmed, To: "+8613800138000"})
	}
	r.must(r.node().Add(r.Context(), messages...))
	var nodes sync.WaitGroup
	for _, box := range []*Outbox{r.node(), r.node(), r.node()} {
		nodes.Go(func() {
			if err := box.deliverDue(r.Context()); err != nil {
				r.Error(err)
			}
		})
	}
	nodes.Wait()
	r.must(r.node().deliverDue(r.Context()))
	posts, ids := len(r.got), map[any]bool{}
	for range posts {
		ids[(<-r.got)["id"]] = true
	}
	if posts != len(messages) || len(ids) != len(messages) {
		r.Errorf("%d posts of %d ids", posts, len(ids))
	}
}

func erased(r *receiver) {
	box := r.node()
	own, elsewhere := offer, Message{ID: "elsewhere", Kind: Cancelled, To: "wang@example.com", Account: 7}
	own.Account = 7
	r.must(box.Add(r.Context(), own, elsewhere, Message{ID: "other", Kind: Cancelled, To: offer.To}))
	var stored []byte
	r.must(r.db.QueryRowContext(r.Context(), `SELECT personal FROM outbox WHERE id = $1`, offer.ID).Scan(&stored))
	if bytes.Contains(stored, []byte(offer.To)) {
		r.Error("the address is stored in the clear")
	}
	r.must(r.db.Transact(r.Context(), func(tx *sql.Tx) error { return box.Forget(r.Context(), tx, own.Account) }))
	r.after(0, 1, 0)
	if got := <-r.got; got["id"] != "other" {
		r.Errorf("sent %v", got)
	}
}

func TestBadSettingsNameTheRemedy(t *testing.T) {
	for remedy, config := range map[string]Config{
		"https://host/path":          {Webhook: "hooks.test/x"},
		"STANCHION_WEBHOOK_SECRET":   {Webhook: "https://hooks.test"},
		"smtp://user@host":           {SMTP: "mail.test:587"},
		"--mail-from":                {SMTP: "smtp://mail.test"},
		"must not hold the password": {SMTP: "smtp://u:p@mail.test"},
		"STANCHION_SMTP_PASSWORD":    {SMTP: "smtp://u@mail.test", From: "a@rail.test"},
	} {
		if _, err := New(nil, nil, config); err == nil || !strings.Contains(err.Error(), remedy) {
			t.Errorf("%+v: %v", config, err)
		}
	}
}

func TestEveryKindIsWordedInEveryLanguage(t *testing.T) {
	for _, kind := range []Kind{
		Confirmed, WaitlistOffer, WaitlistEnded, Cancelled, Expired, RunCancelled, TrainChanged, NotHonoured, Revoked,
		Refunded, ChargeReturned, PasswordReset, ConfirmContact,
	} {
		english, _ := Message{Kind: kind, Language: "fr"}.words()
		chinese, _ := Message{Kind: kind, Language: "zh-CN,en;q=0.5"}.words()
		if english == "" || chinese == "" || english == chinese {
			t.Errorf("%s: %q, %q", kind, english, chinese)
		}
	}
}
