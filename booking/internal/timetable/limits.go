package timetable

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
)

// The limits of a feed. A national railway has about 200,000 stop times.
const (
	maxFileBytes   = 256 << 20
	maxLines       = 5_000_000
	maxLineBytes   = 64 << 10
	maxTrips       = 1_000_000 // after frequencies are expanded
	maxStopsPerRun = 1000
	maxHours       = 999
	maxFolderDepth = 3
)

// filesRead lists the files that are read, the likeliest to be large first. Others may be any size.
var filesRead = []string{
	"stop_times.txt", "calendar_dates.txt", "trips.txt", "stops.txt", "transfers.txt", "translations.txt",
	"fare_rules.txt", "fare_attributes.txt", "frequencies.txt", "calendar.txt", "routes.txt", "agency.txt",
	"feed_info.txt",
}

// checkSize refuses a file that is past the limits, in a fraction of the time that parsing it would take.
func checkSize(files fs.FS, name string) error {
	const remedy = "cut the feed down to the trains that you sell"
	file, err := files.Open(name)
	if err != nil {
		return nil // Reading the file reports this, if it matters.
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > maxFileBytes {
		return fmt.Errorf("%s has %d MiB and the limit is %d MiB; %s", name, info.Size()>>20, maxFileBytes>>20, remedy)
	}
	lines, count := bufio.NewScanner(file), 0
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() {
		if count++; count > maxLines {
			return fmt.Errorf("%s is past the limit of %d lines; %s", name, maxLines, remedy)
		}
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		const cause = "the limit is %d KiB a line; check that lines end in LF or CRLF"
		return lineError(name, count+1, cause, maxLineBytes>>10)
	} else if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}
