// Package route is how booking's packages declare their routes: each says, beside its handler, what it needs of the
// ledger. A single node serves them all alike. In a cluster, that alone decides which node answers.
package route

import (
	"net/http"

	"github.com/stanchion/stanchion/internal/role"
)

// Needs is what a route needs of the ledger.
type Needs int

const (
	// Writer is for a change. Only the writer carries it out, and it is sent there at most once.
	Writer Needs = iota
	// WriterRepeatable is for a change that does no harm twice. If the writer fails, the next one is asked.
	WriterRepeatable
	// Current is for a request that must see every commit before it, and is safe to repeat. Any node that has caught
	// up answers it, unless the handler calls AskWriter.
	Current
	// Recent is for a read that may lag by a second. Any node answers it.
	Recent
	// ThisNode is for what only the node that is asked can know, such as what its files say.
	ThisNode
)

// Route is one pattern of an http.ServeMux.
type Route struct {
	Pattern string
	Needs   Needs
	Handler http.Handler
	// Role is the least that a route of the admin address needs. If it is not set, that is role.Admin.
	Role role.Role
	// Action, such as "cancel_run", is the name under which it records who called it. A read has none.
	Action string
}

// OperatorHeader names who sent a request to the admin address. The node that checked their token sets it.
const OperatorHeader = "Stanchion-Operator"

// Provisional is a response that a node other than the writer holds back until the handler has returned.
type Provisional interface{ AskWriter() }

// AskWriter is how the handler of a Current route says that only the writer can answer this request.
// The handler still writes a refusal, which stands where there is no other node to ask.
func AskWriter(w http.ResponseWriter) {
	if provisional, ok := w.(Provisional); ok {
		provisional.AskWriter()
	}
}
