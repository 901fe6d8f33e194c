package adapter

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
)

// Check asks the origin for a path, with no pass and on a connection of its own, until ctx ends. It fails as
// Outcome.Failed would. An empty host is the origin's own.
func (f *Forwarder) Check(ctx context.Context, host, path string) error {
	conn, err := f.pool.dial(ctx)
	if err != nil {
		return err
	}
	defer conn.cut()
	defer context.AfterFunc(ctx, conn.cut)()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, f.base+path, nil)
	if err != nil {
		return err
	}
	request.Host, request.Close = cmp.Or(host, request.Host), true
	request.Header.Set("User-Agent", "Stanchion origin check")
	if err = request.Write(conn); err == nil {
		err = conn.readHead()
	}
	if status := conn.head.StatusCode(); err == nil && status >= http.StatusInternalServerError {
		return fmt.Errorf("GET %s was answered with status %d", path, status)
	}
	if err != nil && ctx.Err() != nil {
		return fmt.Errorf("GET %s was not answered in time", path)
	}
	return err
}
