package journal

import (
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/stanchion/stanchion/internal/testenv"
)

func TestARedisTooOldIsRefused(t *testing.T) {
	for version, fits := range map[string]bool{
		"5.0.14": false, "6.0.16": false, "6.2.0": true, "7.0.15": true, "10.0.1": true,
	} {
		info := "# Server\r\nredis_version:" + version + "\r\nmaxmemory_policy:noeviction\r\nrole:master\r\n"
		err := checkInfo(info, false)
		if refused := err != nil && strings.Contains(err.Error(), "6.2 or later") && !IsOutage(err); refused == fits {
			t.Errorf("%s: %v", version, err)
		}
	}
}

func TestAnOutageIsToldFromARedisThatWillNeverDo(t *testing.T) {
	t.Parallel()
	primary := testenv.StartRedis(t)
	must(t, openRedis(t, primary.URL, &list{}).Close())
	replica := testenv.StartRedis(t, "--replicaof", "127.0.0.1", strconv.Itoa(primary.Port))
	replica.AwaitOutput("Finished with success")
	// This is how a Sentinel answers in the middle of a failover.
	sentinel := testenv.StartSentinel(t, "line", replica)
	proxy, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer proxy.Close()
	go func() {
		for connection, err := proxy.Accept(); err == nil; connection, err = proxy.Accept() {
			_ = connection.Close()
		}
	}()
	closed := testenv.FreeAddress(t)
	for url, passes := range map[string]bool{
		"redis://" + closed:                                           true,
		"redis://" + proxy.Addr().String():                            true,
		"redis+cluster://" + closed:                                   true,
		"redis+sentinel://" + closed + "?master_name=line":            true,
		"redis+sentinel://" + sentinel.Address + "?master_name=line":  true,
		"redis+sentinel://" + sentinel.Address + "?master_name=other": false,
		"redis://nobody:wrong@" + primary.Address:                     false,
		replica.URL: false,
	} {
		_, err := OpenRedis(RedisConfig{Client: connect(t, url), Room: "main", Log: quiet}, &list{})
		if err == nil || IsOutage(err) != passes {
			t.Errorf("%s: %v", url, err)
		}
	}
}

func TestNewsIsHeardAfterAFailoverFromAFrozenPrimary(t *testing.T) {
	t.Parallel()
	primary := testenv.StartRedis(t)
	replica := testenv.StartRedis(t, "--replicaof", "127.0.0.1", strconv.Itoa(primary.Port))
	replica.AwaitOutput("Finished with success")
	sentinel := testenv.StartSentinel(t, "line", primary)
	sentinel.AwaitOutput("+slave")
	url, speaker, hearer := "redis+sentinel://"+sentinel.Address+"?master_name=line", &list{}, &list{}
	openRedis(t, url, speaker)
	openRedis(t, url, hearer)
	isHeard := func(news string) {
		t.Helper()
		speaker.with(func() { speaker.news = news })
		testenv.Eventually(t, "the news "+news, func() (heard bool) {
			hearer.with(func() { heard = hearer.heard == news })
			return heard
		})
	}
	isHeard("before")
	hearer.with(func() { hearer.wasDeaf = false })
	primary.Freeze()
	sentinel.AwaitOutput("+switch-master")
	isHeard("after")
	hearer.with(func() {
		if !hearer.wasDeaf {
			t.Error("the gateway was not told that it had missed news")
		}
	})
}
