package timetable

import (
	"archive/zip"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"
)

//go:embed builtin/*.txt
var builtin embed.FS

// Load reads the GTFS zip or folder at name. With no name it gives the built-in Beijing–Shanghai line.
func Load(name string) (*Timetable, error) {
	if name == "" {
		t, err := Read(builtin)
		if err == nil {
			t.Builtin = true
		}
		return t, err
	}
	t, err := open(name)
	if err != nil {
		return nil, fmt.Errorf("timetable %s: %w", name, err)
	}
	return t, nil
}

func open(name string) (*Timetable, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if info.IsDir() {
		return Read(os.DirFS(name))
	}
	archive, err := zip.OpenReader(name)
	if err != nil {
		return nil, fmt.Errorf("expected a GTFS zip file or a folder: %w", err)
	}
	defer archive.Close()
	return Read(archive)
}

// Read reads the feed in files, or in the one folder of it that holds a feed.
// It skips what cannot be used, and fails only if that leaves nothing to sell.
func Read(files fs.FS) (*Timetable, error) {
	folder, err := findFeed(files)
	if err != nil {
		return nil, err
	}
	if files, err = fs.Sub(files, folder); err != nil {
		return nil, err
	}
	for _, name := range filesRead {
		if err := checkSize(files, name); err != nil {
			return nil, err
		}
	}
	f := &feed{
		Timetable: &Timetable{
			byStopID: map[string]*Station{}, bySlug: map[string][]*Trip{}, changes: map[[2]*Station]change{},
		},
		skippedAgencies: map[string]bool{},
		files:           files,
		digest:          sha256.New(),
		zones:           map[string]*time.Location{},
		stops:           map[string]*stop{},
		routes:          map[string]*route{},
		services:        map[string]*service{},
		schedules:       map[string]*schedule{},
	}
	for _, step := range []func() error{
		f.readAgency, f.readFeedInfo, f.readStops, f.readTranslations, f.readTransfers, f.readRoutes, f.readFares,
		f.readCalendar, f.readTrips, f.readStopTimes, f.readFrequencies, f.build,
	} {
		if err := step(); err != nil {
			return nil, f.faults.explain(err)
		}
	}
	f.Digest = [sha256.Size]byte(f.digest.Sum(nil))
	return f.Timetable, nil
}

// feed is a Timetable being read, with the rows that later files refer to.
type feed struct {
	*Timetable
	files     fs.FS
	digest    hash.Hash
	zones     map[string]*time.Location
	stops     map[string]*stop
	routes    map[string]*route
	services  map[string]*service
	schedules map[string]*schedule
	inOrder   []*schedule

	departures      int // that frequencies add
	skippedAgencies map[string]bool
}

// findFeed returns the shallowest folder that holds a stop_times.txt.
func findFeed(files fs.FS) (string, error) {
	pattern := "stop_times.txt"
	for range maxFolderDepth + 1 {
		switch found, _ := fs.Glob(files, pattern); len(found) { // Glob fails only on a malformed pattern.
		case 0:
			pattern = "*/" + pattern
		case 1:
			return path.Dir(found[0]), nil
		default:
			return "", fmt.Errorf("there are several feeds (%s); give only one", strings.Join(found[:2], ", "))
		}
	}
	return "", errors.New("stop_times.txt is missing; every GTFS feed has one")
}

func (f *feed) readAgency() error {
	err := f.read(table{name: "agency.txt", columns: []string{"agency_timezone"}, each: func(r *row) {
		r.required("agency_timezone")
		zone := f.zone(r, "agency_timezone")
		if f.Zone != nil && zone != f.Zone {
			r.invalid("agency_timezone", "the same for every agency, here "+f.Zone.String())
		}
		if r.err == nil {
			f.Zone = zone
		}
	}, skip: func(r *row) string {
		f.skippedAgencies[r.text("agency_id")] = true
		return "the agency is skipped"
	}})
	if err == nil && f.Zone == nil {
		return errors.New("agency.txt has no usable agency, so the feed's time zone is unknown")
	}
	return err
}

func (f *feed) readFeedInfo() error {
	return f.read(table{name: "feed_info.txt", need: dispensable, each: func(r *row) {
		if r.text("feed_end_date") != "" {
			f.lastDate = r.date("feed_end_date")
		}
	}})
}

// zone reads a time zone; a blank cell is the agency's.
func (f *feed) zone(r *row, column string) *time.Location {
	name := r.text(column)
	if name == "" {
		return f.Zone
	}
	if f.zones[name] == nil {
		zone, err := time.LoadLocation(name)
		if err != nil || zone == time.Local {
			r.invalid(column, "a time zone such as Europe/Paris")
			return nil
		}
		f.zones[name] = zone
	}
	return f.zones[name]
}
