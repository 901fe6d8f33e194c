package journal

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// A frame is a body's length, the body's CRC-32C, the CRC-32C of those eight bytes, and the body.
const (
	frameHeaderBytes = 12
	maxFrameBytes    = 64 << 20
	pieceBytes       = 1 << 20
)

var (
	castagnoli  = crc32.MakeTable(crc32.Castagnoli)
	errBadFrame = errors.New("a record is cut short or fails its checksum")
)

func appendFrame(dst, body []byte) []byte {
	dst = binary.LittleEndian.AppendUint32(dst, uint32(len(body)))
	dst = binary.LittleEndian.AppendUint32(dst, crc32.Checksum(body, castagnoli))
	dst = binary.LittleEndian.AppendUint32(dst, crc32.Checksum(dst[len(dst)-8:], castagnoli))
	return append(dst, body...)
}

func frameLength(header []byte) (int, bool) {
	length := binary.LittleEndian.Uint32(header)
	sound := crc32.Checksum(header[:8], castagnoli) == binary.LittleEndian.Uint32(header[8:])
	return int(length), sound && length <= maxFrameBytes
}

// cutFrame returns the body of the frame at the start of data, if a whole one is there.
func cutFrame(data []byte) ([]byte, bool) {
	if len(data) < frameHeaderBytes {
		return nil, false
	}
	length, ok := frameLength(data)
	if !ok || length > len(data)-frameHeaderBytes {
		return nil, false
	}
	body := data[frameHeaderBytes:][:length]
	return body, crc32.Checksum(body, castagnoli) == binary.LittleEndian.Uint32(data[4:])
}

// pieceWriter writes a stream as frames. An empty frame ends it.
type pieceWriter struct {
	to    io.Writer
	frame []byte
}

func (w *pieceWriter) Write(data []byte) (int, error) {
	for piece := range slices.Chunk(data, pieceBytes) {
		w.frame = appendFrame(w.frame[:0], piece)
		if _, err := w.to.Write(w.frame); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

// pieceReader reads what pieceWriter wrote, and no further.
type pieceReader struct {
	from        io.Reader
	frame, left []byte
	size        int64
	ended       bool
}

func (r *pieceReader) Read(p []byte) (int, error) {
	if len(r.left) == 0 && !r.ended {
		if err := r.next(); err != nil {
			return 0, err
		}
	}
	if r.ended {
		return 0, io.EOF
	}
	n := copy(p, r.left)
	r.left = r.left[n:]
	return n, nil
}

func (r *pieceReader) next() error {
	if r.frame == nil {
		r.frame = make([]byte, frameHeaderBytes+pieceBytes)
	}
	if _, err := io.ReadFull(r.from, r.frame[:frameHeaderBytes]); err != nil {
		return fmt.Errorf("%w: %w", errBadFrame, err)
	}
	length, ok := frameLength(r.frame)
	if !ok || length > pieceBytes {
		return errBadFrame
	}
	if _, err := io.ReadFull(r.from, r.frame[frameHeaderBytes:][:length]); err != nil {
		return fmt.Errorf("%w: %w", errBadFrame, err)
	}
	if r.left, ok = cutFrame(r.frame); !ok {
		r.left = nil
		return errBadFrame
	}
	r.size, r.ended = r.size+int64(frameHeaderBytes+length), length == 0
	return nil
}
