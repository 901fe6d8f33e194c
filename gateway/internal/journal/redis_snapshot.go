package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
)

var errReplaced = errors.New("the snapshot was replaced while it was being read")

// image is a snapshot in memory, so that entries can be applied again while it is uploaded.
type image struct {
	at   position
	data []byte
}

func (i image) describe() []any {
	return []any{i.at.epoch, i.at.sequence, (len(i.data) + pieceBytes - 1) / pieceBytes, len(i.data)}
}

func (r *Redis) capture() (image, error) {
	var data bytes.Buffer
	err := r.peer.Snapshot(&data)
	return image{r.at, data.Bytes()}, err
}

func (r *Redis) upload(ctx context.Context, image image, afterPiece func() error) error {
	index := 0
	for piece := range slices.Chunk(image.data, pieceBytes) {
		if err := errors.Join(r.run(ctx, uploadScript, index, piece).Err(), afterPiece()); err != nil {
			return err
		}
		index++
	}
	return nil
}

func (r *Redis) snapshot(ctx context.Context) error {
	image, err := r.capture()
	if err != nil {
		return err
	}
	r.running.Go(func() {
		r.uploading.Lock()
		defer r.uploading.Unlock()
		err := r.upload(ctx, image, ctx.Err)
		if err == nil {
			err = r.run(ctx, snapshotScript, image.describe()...).Err()
		}
		if err != nil && ctx.Err() == nil {
			r.Log.Warn("cannot store a snapshot, so the stream keeps growing", "error", err)
		}
	})
	return nil
}

// reload replaces the peer's state with the snapshot. If it fails, the peer is as it was.
func (r *Redis) reload(ctx context.Context) error {
	var first string
	var pieces []io.Reader
	for {
		reply, err := r.run(ctx, pieceScript, len(pieces)).StringSlice()
		if err != nil {
			return err
		}
		if pieces == nil {
			first = reply[0]
		}
		if reply[0] != first {
			return errReplaced
		}
		if reply[1] == "" {
			break
		}
		pieces = append(pieces, bytes.NewBufferString(reply[1]))
	}
	at, err := parsePosition(first)
	if err == nil {
		err = r.peer.Restore(io.MultiReader(pieces...))
	}
	if err != nil {
		return fmt.Errorf("snapshot %s: %w: %w", first, err, ErrUnreadable)
	}
	r.loaded = true
	r.moveTo(at)
	return nil
}
