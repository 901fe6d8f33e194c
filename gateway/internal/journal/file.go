package journal

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/stanchion/stanchion/internal/datadir"
)

const (
	fileHeader = "stanchion journal %d\n"
	// minLogBytes of entries, or half the snapshot's size if that is more, are followed by a new snapshot.
	minLogBytes = 8 << 20
)

// File is a journal in one file: a header line, a snapshot, then a frame for each entry since.
// A new snapshot replaces the file by renaming, so the file is whole at every instant.
type File struct {
	path      string
	machine   Machine
	log       *slog.Logger
	file      storage
	version   int
	size      int64 // Everything below it is durable.
	compactAt int64
	unsettled bool // A failed write may have left bytes beyond size, or a rename may not be durable.
	frame     []byte
}

// storage is an os.File, or one that fails in tests.
type storage interface {
	io.WriterAt
	io.Closer
	Truncate(size int64) error
	Sync() error
}

// OpenFile replays the journal at path into machine, or creates it. The caller holds the data folder's lock.
func OpenFile(path string, machine Machine, log *slog.Logger) (*File, error) {
	f := &File{path: path, machine: machine, log: log}
	_ = os.Remove(path + ".new") // A snapshot that a crash cut short, if any.
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, os.ErrNotExist) {
		if err := f.compact(); err != nil {
			return nil, fmt.Errorf("cannot create the journal %s: %w", path, err)
		}
		return f, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot open the journal: %w", err)
	}
	f.file = file
	if err := f.replay(bufio.NewReader(file)); err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("the journal %s %w", path, err)
	}
	return f, nil
}

func (f *File) replay(r *bufio.Reader) error {
	header, _ := r.ReadSlice('\n') // Whatever went wrong, it will not scan.
	if _, err := fmt.Sscanf(string(header), fileHeader, &f.version); err != nil || f.version < 1 {
		return damaged(0, errors.New("it does not start as a journal does"))
	}
	if f.version > formatVersion {
		const newer = "has format %d, and this release reads up to %d: run the newer release that wrote it"
		return fmt.Errorf(newer, f.version, formatVersion)
	}
	f.size = int64(len(header))
	snapshot := &pieceReader{from: r}
	err := f.machine.Restore(snapshot)
	if err == nil {
		_, err = io.Copy(io.Discard, snapshot)
	}
	if f.size += snapshot.size; err != nil {
		return damaged(f.size, err)
	}
	f.planCompaction()
	entries, err := io.ReadAll(r)
	if err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	for entry, ok := cutFrame(entries); ok; entry, ok = cutFrame(entries) {
		if err := f.machine.Apply(entry); err != nil {
			return damaged(f.size, err)
		}
		f.size, entries = f.size+int64(frameHeaderBytes+len(entry)), entries[frameHeaderBytes+len(entry):]
	}
	// Only the last write can be torn. A good record after a bad one means that an acknowledged record has changed.
	for i := range entries {
		if _, ok := cutFrame(entries[i:]); ok {
			return damaged(f.size, errBadFrame)
		}
	}
	if f.unsettled = len(entries) > 0; f.unsettled {
		f.log.Warn("dropped a torn last record", "file", f.path, "bytes", len(entries))
	}
	return nil
}

func damaged(offset int64, cause error) error {
	const remedy = "restore it from a backup, or move it away to start with an empty one"
	return fmt.Errorf("is damaged at byte %d (%w): %s", offset, cause, remedy)
}

// Append makes entry durable, then applies it.
func (f *File) Append(entry []byte) error {
	if len(entry) > maxFrameBytes {
		return fmt.Errorf("an entry of %d bytes is over the limit of %d", len(entry), maxFrameBytes)
	}
	if f.version < formatVersion {
		if err := f.compact(); err != nil {
			return fmt.Errorf("cannot upgrade %s to format %d: %w", f.path, formatVersion, err)
		}
	}
	if err := f.settle(); err != nil {
		return err
	}
	f.frame = appendFrame(f.frame[:0], entry)
	_, err := f.file.WriteAt(f.frame, f.size)
	if err == nil {
		err = f.file.Sync()
	}
	if err != nil {
		f.unsettled = true
		return errors.Join(err, f.settle())
	}
	f.size += int64(len(f.frame))
	if err := f.machine.Apply(entry); err != nil {
		return err
	}
	if f.size >= f.compactAt {
		if err := f.compact(); err != nil {
			f.log.Warn("cannot write a snapshot, so the journal keeps growing", "file", f.path, "error", err)
			f.compactAt = f.size + minLogBytes
		}
	}
	return nil
}

func (f *File) settle() error {
	if !f.unsettled {
		return nil
	}
	err := errors.Join(f.file.Truncate(f.size), f.file.Sync(), datadir.Sync(filepath.Dir(f.path)))
	f.unsettled = err != nil
	return err
}

func (f *File) compact() error {
	file, err := os.OpenFile(f.path+".new", os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	size, err := writeSnapshot(file, f.machine)
	if err == nil {
		err = os.Rename(file.Name(), f.path)
	}
	if err != nil {
		return errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	if f.file != nil {
		_ = f.file.Close() // The snapshot holds all that it did.
	}
	f.file, f.size, f.version, f.unsettled = file, size, formatVersion, true
	f.planCompaction()
	return f.settle()
}

func writeSnapshot(file *os.File, machine Machine) (size int64, err error) {
	if _, err := fmt.Fprintf(file, fileHeader, formatVersion); err != nil {
		return 0, err
	}
	pieces := bufio.NewWriterSize(&pieceWriter{to: file}, pieceBytes)
	if err := errors.Join(machine.Snapshot(pieces), pieces.Flush()); err != nil {
		return 0, err
	}
	if _, err := file.Write(appendFrame(nil, nil)); err != nil {
		return 0, err
	}
	if err := file.Sync(); err != nil {
		return 0, err
	}
	return file.Seek(0, io.SeekCurrent)
}

func (f *File) planCompaction() { f.compactAt = f.size + max(minLogBytes, f.size/2) }

// Close releases the file. Every entry that was acknowledged is already durable.
func (f *File) Close() error { return f.file.Close() }
