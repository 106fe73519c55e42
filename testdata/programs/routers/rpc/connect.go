package rpc

import (
	"context"
	"net/http"
	"strings"

	"connectrpc.com/connect"
	"connectrpc.com/grpchealth"
	"example.com/testdata/programs/routers/kitepb"
	"example.com/testdata/programs/routers/store"
)

func ServeConnect() error {
	mux := http.NewServeMux()
	mux.Handle(kitepb.NewKitesHandler(connected{}, connect.WithInterceptors(session{}, connect.UnaryInterceptorFunc(ownerByMessage))))
	mux.Handle(grpchealth.NewHandler(checker{}, connect.WithInterceptors(session{})))
	return http.ListenAndServe(":0", mux)
}

type session struct{}

func (session) WrapUnary(next connect.UnaryFunc) connect.UnaryFunc {
	return func(ctx context.Context, req connect.AnyRequest) (connect.AnyResponse, error) {
		login, err := store.SignIn(req.Header().Get("Authorization"))
		if err != nil {
			return nil, connect.NewError(connect.CodeUnauthenticated, err)
		}
		return next(context.WithValue(ctx, teamKey{}, login.TeamID), req)
	}
}

func (session) WrapStreamingClient(next connect.StreamingClientFunc) connect.StreamingClientFunc {
	return next
}

func (session) WrapStreamingHandler(next connect.StreamingHandlerFunc) connect.StreamingHandlerFunc {
	return func(ctx context.Context, conn connect.StreamingHandlerConn) error {
		return next(context.WithValue(ctx, kiteKey{}, conn.RequestHeader().Get("X-Kite")), conn)
	}
}

func ownerByMessage(next connect.UnaryFunc) connect.UnaryFunc {
	return func(ctx context.Context, req connect.AnyRequest) (connect.AnyResponse, error) {
		if ref, ok := req.Any().(*kitepb.Ref); ok && !open[req.Spec().Procedure] {
			if err := mayUse(ctx, ref.Id); err != nil {
				return nil, err
			}
		}
		return next(ctx, req)
	}
}

type connected struct{}

func (connected) Drop(_ context.Context, req *connect.Request[kitepb.Ref]) (*connect.Response[kitepb.Kite], error) {
	return nil, store.Drop(req.Msg.GetId())
}

func (connected) Peek(_ context.Context, req *connect.Request[kitepb.Ref]) (*connect.Response[kitepb.Kite], error) {
	return connect.NewResponse(&kitepb.Kite{Name: store.Name(req.Msg.Id)}), nil // want "unchecked-id.*error"
}

func (connected) Simple(ctx context.Context, ref *kitepb.Ref) (*kitepb.Kite, error) {
	call, _ := connect.CallInfoForHandlerContext(ctx)
	store.Drop(ref.Id)
	return nil, store.Drop(call.RequestHeader().Get("X-Also")) // want "unchecked-id: header"
}

func (connected) Watch(ctx context.Context, _ *connect.Request[kitepb.Ref], s *connect.ServerStream[kitepb.Kite]) error {
	return s.Send(&kitepb.Kite{Name: store.Name(ctx.Value(kiteKey{}).(string))}) // want "unchecked-id: header"
}

// checker is registered by code in another module.
type checker struct{}

func (checker) Check(_ context.Context, req *grpchealth.CheckRequest) (*grpchealth.CheckResponse, error) {
	return nil, store.Drop(req.Service) // want "unchecked-id.*error"
}

func ByName(_ context.Context, req *connect.Request[kitepb.Kite]) (*connect.Response[kitepb.Kite], error) {
	parts := strings.Split(req.Msg.Name, "/")
	if len(parts) != 4 || parts[0] != "teams" || parts[2] != "kites" {
		return nil, connect.NewError(connect.CodeInvalidArgument, nil)
	}
	return nil, store.Drop(parts[3]) // want "unchecked-id"
}

func UnregisteredConnect(_ context.Context, s *connect.ClientStream[kitepb.Ref]) (*connect.Response[kitepb.Kite], error) {
	for s.Receive() {
		store.Drop(s.Msg().Id) // want "unchecked-id"
	}
	return nil, nil
}
