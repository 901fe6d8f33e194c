package main

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/stanchion/stanchion/internal/setting"
)

func newParser(cli *verbs, options ...kong.Option) (*kong.Kong, error) {
	return kong.New(cli, append(options,
		kong.Name("stanchion"), kong.Description(description), kong.Vars{"version": "stanchion " + release()},
		kong.ConfigureHelp(kong.HelpOptions{NoExpandSubcommands: true}),
		kong.DefaultEnvars("STANCHION"), kong.PostBuild(func(k *kong.Kong) error {
			completeFlags(k.Model.Node)
			return nil
		}))...)
}

// completeFlags describes each flag that has no help of its own from the declaration of its setting.
// It also keeps variables and the config file from the flags of a subcommand such as `room set`, which are one request.
func completeFlags(node *kong.Node) {
	for _, flag := range node.Flags {
		if declared, found := setting.Find(keyOf(flag)); found && flag.Help == "" {
			describe(flag, declared)
		}
		if node.Depth() > 0 {
			flag.Envs, flag.Tag.Envs = nil, nil
		}
	}
	for _, child := range node.Children {
		completeFlags(child)
	}
}

func describe(flag *kong.Flag, declared setting.Declaration) {
	flag.Help, flag.OrigHelp, flag.PlaceHolder = declared.Help, declared.Help, declared.Placeholder
	optional := flag.Target.Kind() == reflect.Pointer || declared.Placeholder != ""
	if !optional && !flag.HasDefault {
		flag.Default, flag.HasDefault = strings.Replace(fmt.Sprint(declared.Default), "m0s", "m", 1), true
	}
}
