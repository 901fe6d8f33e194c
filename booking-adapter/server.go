package adapter

import "github.com/valyala/fasthttp"

const (
	// maxHeaderBytes is the size of header block that is sure to pass, in either direction.
	maxHeaderBytes = 32 << 10
	// headBufferBytes leaves room for the first line beside a full header block.
	headBufferBytes = maxHeaderBytes + 8<<10
	// maxBufferedBodyBytes is the largest request body that has arrived whole when a handler runs.
	maxBufferedBodyBytes = 8 << 10
)

// ConfigureServer sets the options that a Forwarder relies on, and makes the server refuse a declared length above
// maxBodyBytes without waiting for the body. Bodies become streams, which ctx.PostBody would read without limit.
//
// The server's WriteTimeout covers a whole response and would cut a long one, so it is cleared: give the server
// connections that bound each write themselves.
func ConfigureServer(server *fasthttp.Server, maxBodyBytes int64) {
	server.ReadBufferSize = headBufferBytes
	server.StreamRequestBody, server.MaxRequestBodySize = true, maxBufferedBodyBytes
	server.DisablePreParseMultipartForm = true
	server.NoDefaultContentType, server.NoDefaultServerHeader = true, true
	server.WriteTimeout, server.KeepHijackedConns = 0, false
	server.HeaderReceived = func(header *fasthttp.RequestHeader) (config fasthttp.RequestConfig) {
		if length := header.ContentLength(); int64(length) > maxBodyBytes {
			header.Set(fasthttp.HeaderExpect, "100-continue") // Only then does fasthttp ask before it reads.
		} else if length > maxBufferedBodyBytes {
			config.MaxRequestBodySize = 1 // The least that it reads ahead of the handler.
		}
		return config
	}
	server.ExpectHandler = func(ctx *fasthttp.RequestCtx) int {
		if int64(ctx.Request.Header.ContentLength()) <= maxBodyBytes {
			return fasthttp.StatusContinue
		}
		writeProblem(ctx, errBodyTooLarge)
		return errBodyTooLarge.Status
	}
}
