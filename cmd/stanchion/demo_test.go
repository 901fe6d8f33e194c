package main

import (
	"slices"
	"strings"
	"testing"
)

func TestTheDemoKnowsEveryFlagOfBothServers(t *testing.T) {
	flags := map[string][]string{}
	for _, verb := range commandLine(t).Model.Children {
		for _, flag := range verb.Flags {
			if !flag.Hidden || verb.Name == "demo" {
				flags[verb.Name] = append(flags[verb.Name], flag.Name)
			}
		}
	}
	for _, name := range slices.Concat(flags["gateway"], flags["booking"]) {
		if !slices.Contains(flags["demo"], name) {
			t.Errorf("the demo lacks --%s", name)
		}
	}
}

func TestTheDemoRefusesOnlyFlagsThatWouldChangeItsWiring(t *testing.T) {
	t.Setenv("STANCHION_PAYMENTS", "stripe")
	t.Setenv("STANCHION_GATEWAY", "http://127.0.0.1:8081")
	for args, refusal := range map[string]string{
		"":                               "",
		"--payments sandbox --room main": "",
		"--payments stripe":              "only the sandbox",
		"--room shop":                    "room is main",
		"--gateway http://127.0.0.1:1":   "to use yours",
		"--no-gateway":                   "without one",
	} {
		var cli verbs
		_, file, err := parse(&cli, strings.Fields("demo "+args))
		if err != nil {
			t.Fatalf("demo %s: %v", args, err)
		}
		_, err = cli.Demo.gatewayConfig(file)
		if (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Errorf("demo %s: got %v, want %q", args, err, refusal)
		}
	}
}
