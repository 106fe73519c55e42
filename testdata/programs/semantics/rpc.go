package main

import (
	"context"
	"net/http"

	"connectrpc.com/connect"
	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/auth"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/selector"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
)

type (
	ref  struct{ Kite string }
	kite struct{ Name string }
)

type kiteService interface {
	Show(context.Context, *ref) (*kite, error)
	Peek(context.Context, *ref) (*kite, error)
}

func describe(name string) *grpc.ServiceDesc {
	return &grpc.ServiceDesc{ServiceName: name, HandlerType: (*kiteService)(nil), Methods: []grpc.MethodDesc{{MethodName: "Show"}, {MethodName: "Peek"}}}
}

func serveGRPC() {
	notPeek := selector.MatchFunc(func(_ context.Context, call interceptors.CallMeta) bool { return call.FullMethod() != "/kites/Peek" })
	s := grpc.NewServer(grpc.ChainUnaryInterceptor(auth.UnaryServerInterceptor(signInRPC), selector.UnaryServerInterceptor(ownRPC, notPeek)))
	s.RegisterService(describe("kites"), kites{})
	s.RegisterService(describe("chosen"), chosen{})
	s.Serve(nil)
}

func signInRPC(ctx context.Context) (context.Context, error) {
	token, _ := auth.AuthFromMD(ctx, "bearer")
	login, err := SignIn(token)
	return context.WithValue(ctx, Key{}, login), err
}

func ownRPC(ctx context.Context, req any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	if !Owns(Team(ctx), req.(*ref).Kite) {
		return nil, errNotFound
	}
	return next(ctx, req)
}

type kites struct{}

func (kites) Show(_ context.Context, r *ref) (*kite, error) { return &kite{Name(r.Kite)}, nil }

func (kites) Peek(_ context.Context, r *ref) (*kite, error) {
	return &kite{Name(r.Kite)}, nil // want "unchecked-id.*error"
}

// chosen replaces the server's sign-in with one that lets the caller pick the kite to be shown.
type chosen struct{}

type wantedKey struct{}

func (chosen) AuthFuncOverride(ctx context.Context, _ string) (context.Context, error) {
	return signInRPC(context.WithValue(ctx, wantedKey{}, metadata.ValueFromIncomingContext(ctx, "wanted")[0]))
}

func (chosen) Show(ctx context.Context, _ *ref) (*kite, error) {
	return &kite{Name(ctx.Value(wantedKey{}).(string))}, nil // want "unchecked-id: header .wanted.*error"
}

func (chosen) Peek(context.Context, *ref) (*kite, error) { return nil, errNotFound }

func connectServer() http.Handler {
	own := connect.UnaryInterceptorFunc(func(next connect.UnaryFunc) connect.UnaryFunc {
		return func(ctx context.Context, req connect.AnyRequest) (connect.AnyResponse, error) {
			if !Owns(Team(ctx), req.Any().(*ref).Kite) {
				return nil, errNotFound
			}
			return next(ctx, req)
		}
	})
	unlessPeek := connect.WithConditionalHandlerOptions(func(spec connect.Spec) []connect.HandlerOption {
		if spec.Procedure == "/connect/Peek" {
			return nil
		}
		return []connect.HandlerOption{connect.WithInterceptors(own)}
	})
	mux := http.NewServeMux()
	mux.Handle("/connect/Show", connect.NewUnaryHandlerSimple("/connect/Show", kites{}.Show, unlessPeek))
	mux.Handle("/connect/Peek", connect.NewUnaryHandlerSimple("/connect/Peek", func(_ context.Context, r *ref) (*kite, error) {
		return &kite{Name(r.Kite)}, nil // want "unchecked-id.*error"
	}, unlessPeek))
	return mux
}

func graphServer() http.Handler {
	server := handler.New(NewExecutableSchema(Config{Resolvers: resolvers{}}))
	server.AroundFields(func(ctx context.Context, next graphql.Resolver) (any, error) {
		if !Owns(Team(ctx), graphql.GetFieldContext(ctx).Args["kite"].(string)) {
			return nil, errNotFound
		}
		return next(ctx)
	})
	return server
}

type resolvers struct{}

func (r resolvers) Query() QueryResolver { return r }

func (resolvers) Names(_ context.Context, kite, other string) ([]string, error) {
	names := []string{Name(kite)}
	return append(names, Name(other)), nil // want "unchecked-id: argument .other.*error"
}
