package timetable

import (
	"errors"
	"fmt"
	"slices"
)

// maxFaultsListed bounds the faults of one file that are listed. The rest are counted.
const maxFaultsListed = 50

// faultLog is what could not be used in a feed, file by file.
type faultLog []*fileFaults

type fileFaults struct {
	name   string
	listed []error
	count  int
}

// add notes a fault, and what was done about it.
func (l *faultLog) add(file string, fault error, outcome string) {
	at := slices.IndexFunc(*l, func(f *fileFaults) bool { return f.name == file })
	if at < 0 {
		at, *l = len(*l), append(*l, &fileFaults{name: file})
	}
	f := (*l)[at]
	if f.count++; f.count <= maxFaultsListed {
		f.listed = append(f.listed, fmt.Errorf("%w (%s)", fault, outcome))
	}
}

func (l faultLog) list() (faults []error) {
	for _, f := range l {
		faults = append(faults, f.listed...)
		if more := f.count - len(f.listed); more > 0 {
			faults = append(faults, fmt.Errorf("%s has %d more faults", f.name, more))
		}
	}
	return faults
}

// explain puts each file's first fault before the error that ended the reading, since they are often its cause.
func (l faultLog) explain(final error) error {
	var causes []error
	for _, f := range l {
		causes = append(causes, f.listed[0])
	}
	return errors.Join(append(causes, final)...)
}

// Faults lists, one to a line, what was skipped because it could not be used. It is nil for a sound feed.
func (t *Timetable) Faults() error { return errors.Join(t.faults.list()...) }

// FaultCount counts them, listed or not.
func (t *Timetable) FaultCount() (count int) {
	for _, f := range t.faults {
		count += f.count
	}
	return count
}
