package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/mattn/go-isatty"
)

// preview is what the gateway says that a request would do.
type preview struct {
	Warning          string
	Places, Sessions int
}

func (a *operatorAPI) preview(ctx context.Context, path string, body map[string]any) (found preview, err error) {
	answer, err := a.call(ctx, http.MethodPost, path+"/preview", body)
	if err == nil {
		err = json.Unmarshal(answer, &found)
	}
	return found, err
}

// consent is the flag of a request that may surprise whoever makes it.
type consent struct {
	Yes bool `help:"Do not ask first. Without a terminal it never asks."`
}

// ask shows any warning about a request to a person at a terminal, and fails unless they agree.
func (c consent) ask(ctx context.Context, api *operatorAPI, path string, body map[string]any) error {
	if !c.asks() {
		return nil
	}
	found, err := api.preview(ctx, path, body)
	if err != nil || found.Warning == "" {
		return err
	}
	return confirm(ctx, os.Stdin, os.Stderr, found.Warning)
}

func (c consent) asks() bool {
	return !c.Yes && isatty.IsTerminal(os.Stdin.Fd()) && isatty.IsTerminal(os.Stderr.Fd())
}

func confirm(ctx context.Context, keyboard io.Reader, screen io.Writer, warning string) error {
	fmt.Fprintf(screen, "%s\nGo ahead? [y/N] ", warning)
	typed := make(chan string, 1)
	go func() { // A read cannot be interrupted, and Ctrl-C only ends the context.
		var word string
		_, _ = fmt.Fscanln(keyboard, &word) // No answer is no.
		typed <- strings.ToLower(word)
	}()
	select {
	case word := <-typed:
		if word == "y" || word == "yes" {
			return nil
		}
	case <-ctx.Done():
	}
	return errors.New("nothing was changed")
}
