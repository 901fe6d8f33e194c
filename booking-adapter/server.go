package adapter

import "github.com/valyala/fasthttp"

// MaxHeaderBytes is the size of header block that is sure to pass, in either direction.
const MaxHeaderBytes = 32 << 10

// MaxBufferedBodyBytes is the largest request body that has arrived whole when a handler runs. A handler may call ctx.PostBody
// only after checking that Content-Length is at most this and not -1 (chunked), for it reads a stream without limit.
const MaxBufferedBodyBytes = 8 << 10

// headBufferBytes leaves room for the first line beside a full header block.
const headBufferBytes = MaxHeaderBytes + 8<<10

// ConfigureServer sets the options that a Forwarder relies on. The server's WriteTimeout covers a whole response and would cut
// a long one, so it is cleared: give the server connections that bound each write themselves.
func ConfigureServer(server *fasthttp.Server) {
	server.ReadBufferSize = headBufferBytes
	server.StreamRequestBody, server.MaxRequestBodySize = true, MaxBufferedBodyBytes
	server.DisablePreParseMultipartForm = true
	server.NoDefaultContentType, server.NoDefaultServerHeader = true, true
	server.WriteTimeout, server.KeepHijackedConns = 0, false
}
