package draw

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// maxReplacements keeps a receipt well within the size that Verify reads.
const maxReplacements = 100

// Replace starts the record of a draw that has been moved before its entries opened. The new commitment keeps the
// secret, and names all that it replaces. If it would say nothing new, the record is returned as it is.
func (s Signer) Replace(r Record, c Commitment) (Record, error) {
	var old Commitment
	if err := r.Commitment.open("commitment", &old); err != nil {
		return r, err
	}
	c.Version, c.SecretHash, c.Replaces = old.Version, old.SecretHash, old.Replaces
	if same, _ := json.Marshal(c); string(same) == r.Commitment.Statement {
		return r, nil
	}
	if len(c.Replaces) >= maxReplacements {
		return r, fmt.Errorf("the draw has been moved %d times: cancel it, and schedule it again", maxReplacements)
	}
	c.Replaces = append(c.Replaces, r.Commitment.Hash())
	return Record{Version: r.Version, Commitment: s.sign(r.Commitment.Key, "commitment", c)}, nil
}

func (e Evidence) replaces(old Evidence) bool {
	return slices.Contains(e.Commitment.Replaces, old.commitment)
}

// checkReplacement allows a replacement only of the times and the beacon, and only of a commitment that nobody used.
func (e Evidence) checkReplacement(old Evidence) error {
	is, was := e.Commitment, old.Commitment
	switch {
	case is.Room != was.Room || is.Sale != was.Sale || is.SecretHash != was.SecretHash:
		return errors.New("the room replaced its commitment with one for another sale or another secret")
	case old.Entry != nil || old.Closing != nil:
		return errors.New("the room replaced its commitment after entries had opened under it")
	}
	return nil
}
