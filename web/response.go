package web

import (
	"bytes"
	"compress/gzip"
	"maps"
	"strings"
	"sync"
)

// Response is a body and its headers, for any HTTP server. The caller chooses the status, and changes neither.
type Response struct {
	Header map[string]string
	Body   []byte
}

func newResponse(contentType, cacheControl string, body []byte) Response {
	return Response{Body: body, Header: map[string]string{
		"Content-Type":           contentType,
		"Cache-Control":          cacheControl,
		"Vary":                   "Accept-Encoding",
		"X-Content-Type-Options": "nosniff",
	}}
}

func pageResponse(html []byte, words *translation, policy string) Response {
	response := newResponse("text/html; charset=utf-8", "no-store", html)
	response.Header["Content-Language"] = words.tag.String()
	response.Header["Vary"] = "Accept-Encoding, Accept-Language"
	response.Header["Referrer-Policy"] = "same-origin"
	response.Header["Content-Security-Policy"] = policy
	return response
}

func (r Response) with(name, value string) Response {
	r.Header = maps.Clone(r.Header)
	r.Header[name] = value
	return r
}

var compressors = sync.Pool{New: func() any {
	compressor, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // It fails only for an unknown level.
	return compressor
}}

func (r Response) gzipped() Response {
	var packed bytes.Buffer
	compressor := compressors.Get().(*gzip.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&packed)
	_, _ = compressor.Write(r.Body) // A buffer takes every write.
	_ = compressor.Close()
	r.Body = packed.Bytes()
	return r.with("Content-Encoding", "gzip")
}

func acceptsGzip(acceptEncoding string) bool {
	for coding := range strings.SplitSeq(acceptEncoding, ",") {
		name, weight, weighted := strings.Cut(coding, ";")
		if strings.EqualFold(strings.TrimSpace(name), "gzip") {
			return !weighted || strings.ContainsAny(weight, "123456789")
		}
	}
	return false
}
