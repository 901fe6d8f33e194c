package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/stanchion/stanchion/gateway"
)

// hangUps must be called before the gateway starts, because until then SIGHUP would end the process.
func hangUps() <-chan os.Signal {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP)
	return signals
}

// reloader gives a running gateway what its command line, variables and config file say now.
type reloader struct {
	gateway *gateway.Gateway
	started *verbs
	config  func(*verbs, *configFile) (gateway.Config, error)
}

// run reloads at each signal, until ctx ends.
func (r reloader) run(ctx context.Context, signals <-chan os.Signal) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
		}
		if err := r.reload(); err != nil {
			slog.Error("the configuration was not reloaded, and nothing has changed", "error", err)
		} else {
			slog.Info("the configuration was reloaded")
		}
	}
}

func (r reloader) reload() error {
	var cli verbs
	_, file, err := parse(&cli, os.Args[1:])
	if err != nil {
		return err
	}
	config, err := r.config(&cli, file)
	if err == nil {
		err = r.gateway.Reload(config)
	}
	for key, differs := range map[string]bool{
		"log_level": cli.LogLevel != r.started.LogLevel, "log_format": cli.LogFormat != r.started.LogFormat,
	} {
		if differs && err == nil {
			slog.Warn("this key has changed, but needs a restart", "key", key)
		}
	}
	return file.locate(err)
}
