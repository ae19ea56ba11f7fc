package transcripts

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// The ways in which reading fails, for [errors.Is].
var (
	// ErrDamaged means that the records are not as they were written.
	ErrDamaged = errors.New("damaged")
	// ErrNewer means that a later version of the gate wrote the transcript.
	ErrNewer = errors.New("written in a newer format")
)

// A DamageError is an [ErrDamaged] with its cause.
type DamageError struct{ Cause error }

func (e DamageError) Error() string { return ErrDamaged.Error() + ": " + e.Cause.Error() }

// Unwrap returns [ErrDamaged] and the cause.
func (e DamageError) Unwrap() []error { return []error{ErrDamaged, e.Cause} }

// Read decodes a transcript and checks its chain. A transcript that stops after
// a whole record is no error: its End is nil. With an error, Read also returns
// the records that came before the fault, and never an End.
//
// A transcript that holds far more than its size allows is damaged. Read goes by the
// bytes that it has had so far, and [Open] by the size of the whole file.
func Read(r io.Reader) (*Transcript, error) { return read(r, budget{}) }

func read(r io.Reader, b budget) (*Transcript, error) {
	d := decoder{t: &Transcript{}, blobs: unpacker{budget: b}}
	whole := sha256.New()
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	for lines.Scan() {
		line := lines.Bytes()
		if d.seq == 0 {
			line = bytes.TrimPrefix(line, []byte("\ufeff"))
		}
		if err := d.decode(line); err != nil {
			return d.fail(d.seq, err)
		}
		whole.Write(line)
		whole.Write([]byte{'\n'})
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return d.fail(d.seq+1, fmt.Errorf("it is longer than the limit of %d MiB", maxLine>>20))
	case errors.Is(err, zip.ErrChecksum), errors.Is(err, zip.ErrFormat), errors.As(err, new(flate.CorruptInputError)):
		return d.fail(d.seq, err)
	case err != nil:
		d.t.End = nil
		return d.t, err
	}
	d.t.Digest = hex.EncodeToString(whole.Sum(nil))
	return d.t, nil
}

type decoder struct {
	t     *Transcript
	seq   int
	prev  string
	blobs unpacker
}

func (d *decoder) fail(line int, err error) (*Transcript, error) {
	d.t.End = nil
	if errors.Is(err, ErrNewer) {
		return d.t, err
	}
	return d.t, DamageError{fmt.Errorf("line %d: %w", line, err)}
}

func (d *decoder) decode(line []byte) error {
	d.seq++
	d.blobs.chargeLine(line)
	if err := d.blobs.check(); err != nil {
		return err
	}
	var l link
	if err := json.Unmarshal(line, &l); err != nil {
		return fmt.Errorf("it is cut off, or no transcript record: %w", err)
	}
	switch {
	case l.Type == "":
		return errors.New("it is no transcript record")
	case l.Seq != d.seq:
		return fmt.Errorf("its seq is %d: a record was dropped, added or moved", l.Seq)
	case l.Prev != d.prev:
		return errors.New("the chain is broken: this record or the one before it was changed")
	case d.t.End != nil:
		return errors.New("it follows the end record")
	case (l.Type == runType) != (d.seq == 1):
		return errors.New("the run record must come first, and only once")
	}
	d.prev = digest(line)
	switch l.Type {
	case runType:
		return d.run(line)
	case probeType:
		return d.probe(line)
	case verdictType:
		return d.verdict(line)
	case endType:
		return d.end(line)
	}
	return fmt.Errorf("unknown record type %.40q", l.Type)
}

func (d *decoder) run(line []byte) error {
	var version struct {
		Format int `json:"format"`
	}
	if err := json.Unmarshal(line, &version); err != nil {
		return err
	}
	switch {
	case version.Format > Format:
		return fmt.Errorf("%w (%d, and this version reads up to %d): upgrade converge-gate", ErrNewer, version.Format, Format)
	case version.Format < 1:
		return errors.New("the run record names no format")
	}
	if err := json.Unmarshal(line, &d.t.Run); err != nil {
		return err
	}
	d.blobs.chargeRun(d.t.Run)
	return d.blobs.check()
}

func (d *decoder) probe(line []byte) error {
	if len(d.t.Sites) > 0 {
		return errors.New("a probe follows a verdict")
	}
	var r probeRecord
	if err := json.Unmarshal(line, &r); err != nil {
		return err
	}
	p, err := d.blobs.probe(r)
	if err == nil {
		d.t.Probes = append(d.t.Probes, p)
	}
	return err
}

func (d *decoder) verdict(line []byte) error {
	var r verdictRecord
	if err := json.Unmarshal(line, &r); err != nil {
		return err
	}
	if r.Name != r.Path {
		return errors.New("the verdict names two different sites")
	}
	d.blobs.chargeSite(r.Site)
	if err := d.blobs.check(); err != nil {
		return err
	}
	d.t.Sites = append(d.t.Sites, r.Site)
	return nil
}

func (d *decoder) end(line []byte) error {
	var r endRecord
	if err := json.Unmarshal(line, &r); err != nil {
		return err
	}
	e, err := d.blobs.end(r)
	if err != nil {
		return err
	}
	if d.t.Run.Rules <= lastRulesWithLeftOut {
		e.LeftOut, err = readLeftOut(line)
		if err != nil {
			return err
		}
	}
	processes := 0
	for _, p := range d.t.Probes {
		processes += p.Answer.Processes()
	}
	if e.Probes != len(d.t.Probes) || e.GitProcesses != processes {
		return fmt.Errorf("it counts %d probes and %d git processes, but there are %d and %d",
			e.Probes, e.GitProcesses, len(d.t.Probes), processes)
	}
	d.t.End = &e
	return nil
}

func digest(line []byte) string {
	sum := sha256.Sum256(line)
	return hex.EncodeToString(sum[:])
}
