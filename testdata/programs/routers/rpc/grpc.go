package rpc

import (
	"context"
	"net"
	"net/http"

	"example.com/testdata/programs/routers/kitepb"
	"example.com/testdata/programs/routers/store"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/auth"
	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	health "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

type (
	teamKey struct{}
	kiteKey struct{}
)

func ServeGRPC(l net.Listener) error {
	s := grpc.NewServer(
		grpc.ChainUnaryInterceptor(owner),
		grpc.UnaryInterceptor(auth.UnaryServerInterceptor(signIn)),
		grpc.ChainStreamInterceptor(auth.StreamServerInterceptor(signIn), wanted),
	)
	kitepb.RegisterKitesServer(s, &kites{})
	health.RegisterHealthServer(s, &probe{})
	return s.Serve(l)
}

// ServeGateway calls the service in process, without its interceptors.
func ServeGateway(ctx context.Context) error {
	mux := runtime.NewServeMux(runtime.WithMiddlewares(func(next runtime.HandlerFunc) runtime.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request, params map[string]string) {
			next(w, r.WithContext(context.WithValue(r.Context(), kiteKey{}, params["kite"])), params)
		}
	}))
	kitepb.RegisterKitesHandlerServer(ctx, mux, &kites{})
	mux.HandlePath(http.MethodDelete, "/raw/{kite}", func(_ http.ResponseWriter, r *http.Request, _ map[string]string) {
		store.Drop(r.Context().Value(kiteKey{}).(string)) // want "unchecked-id: path parameter .kite"
	})
	return http.ListenAndServe(":0", mux)
}

func signIn(ctx context.Context) (context.Context, error) {
	token, _ := auth.AuthFromMD(ctx, "bearer")
	login, err := store.SignIn(token)
	if err != nil {
		return nil, status.Error(codes.Unauthenticated, "sign in")
	}
	return context.WithValue(ctx, teamKey{}, login.TeamID), nil
}

var open = map[string]bool{"/kites.Kites/Peek": true}

func mayUse(ctx context.Context, id string) error {
	if !store.Owns(ctx.Value(teamKey{}).(int64), id) {
		return status.New(codes.NotFound, "no such kite").Err()
	}
	return nil
}

func owner(ctx context.Context, req any, info *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	if ref, ok := req.(interface{ GetId() string }); ok && !open[info.FullMethod] {
		if err := mayUse(ctx, ref.GetId()); err != nil {
			return nil, err
		}
	}
	if check, ok := req.(*health.HealthCheckRequest); ok {
		if err := mayUse(ctx, check.GetService()); err != nil {
			return nil, err
		}
	}
	return next(ctx, req)
}

type stream struct {
	grpc.ServerStream
	ctx context.Context
}

func (s *stream) Context() context.Context { return s.ctx }

func wanted(srv any, ss grpc.ServerStream, _ *grpc.StreamServerInfo, next grpc.StreamHandler) error {
	md, _ := metadata.FromIncomingContext(ss.Context())
	return next(srv, &stream{ss, context.WithValue(ss.Context(), kiteKey{}, md.Get("X-Kite")[0])})
}

type kites struct {
	kitepb.UnimplementedKitesServer
}

// Drop is reported once, for the gateway.
func (*kites) Drop(_ context.Context, ref *kitepb.Ref) (*kitepb.Kite, error) {
	return nil, store.Drop(ref.Id) // want "unchecked-id.*error"
}

func (*kites) Peek(_ context.Context, ref *kitepb.Ref) (*kitepb.Kite, error) {
	return &kitepb.Kite{Name: store.Name(ref.GetId())}, nil // want "unchecked-id"
}

func (*kites) Add(ctx context.Context, kite *kitepb.Kite) (*kitepb.Kite, error) {
	md, _ := metadata.FromIncomingContext(ctx)
	if mayUse(ctx, md.Get("Replaces")[0]) == nil {
		store.Drop(md["replaces"][0])
	}
	return kite, store.Add(ctx.Value(teamKey{}).(int64), kite.Name)
}

func (*kites) Watch(_ *kitepb.Ref, s grpc.ServerStreamingServer[kitepb.Kite]) error {
	return s.Send(&kitepb.Kite{Name: store.Name(s.Context().Value(kiteKey{}).(string))}) // want "unchecked-id: header .x-kite"
}

func (*kites) Purge(s grpc.ClientStreamingServer[kitepb.Ref, kitepb.Kite]) error {
	for {
		ref, err := s.Recv()
		if err != nil {
			return err
		}
		store.Drop(ref.Id) // want "unchecked-id"
	}
}

// probe's generated code is in another module.
type probe struct {
	health.UnimplementedHealthServer
}

func (*probe) Check(_ context.Context, req *health.HealthCheckRequest) (*health.HealthCheckResponse, error) {
	return nil, store.Drop(req.Service)
}

func (*probe) Watch(req *health.HealthCheckRequest, _ health.Health_WatchServer) error {
	return store.Drop(req.GetService()) // want "unchecked-id"
}

type Unregistered struct {
	health.UnimplementedHealthServer
}

func (Unregistered) Check(_ context.Context, req *health.HealthCheckRequest) (*health.HealthCheckResponse, error) {
	return nil, store.Drop(req.Service) // want "unchecked-id"
}

// Forget is no method of the service.
func (Unregistered) Forget(_ context.Context, kite *struct{ ID string }) (bool, error) {
	return true, store.Drop(kite.ID)
}
