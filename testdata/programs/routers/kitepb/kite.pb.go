// Code generated in the shapes of the gRPC, gateway and Connect plugins. DO NOT EDIT.

package kitepb

import (
	"context"
	"net/http"

	"connectrpc.com/connect"
	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
)

type Ref struct {
	Id string `json:"id,omitempty"`
}

func (r *Ref) GetId() string {
	if r != nil {
		return r.Id
	}
	return ""
}

type Kite struct {
	Name string `json:"name,omitempty"`
}

type KitesServer interface {
	Drop(context.Context, *Ref) (*Kite, error)
	Peek(context.Context, *Ref) (*Kite, error)
	Add(context.Context, *Kite) (*Kite, error)
	Watch(*Ref, grpc.ServerStreamingServer[Kite]) error
	Purge(grpc.ClientStreamingServer[Ref, Kite]) error
}

type UnimplementedKitesServer struct{}

var description = grpc.ServiceDesc{
	ServiceName: "kites.Kites",
	HandlerType: (*KitesServer)(nil),
	Methods:     []grpc.MethodDesc{{MethodName: "Drop"}, {MethodName: "Peek"}, {MethodName: "Add"}},
	Streams:     []grpc.StreamDesc{{StreamName: "Watch"}, {StreamName: "Purge"}},
}

func RegisterKitesServer(s grpc.ServiceRegistrar, srv KitesServer) {
	s.RegisterService(&description, srv)
}

func local_request_Kites_Drop_0() {}

func RegisterKitesHandlerServer(_ context.Context, mux *runtime.ServeMux, _ KitesServer) error {
	mux.Handle(http.MethodDelete, runtime.Pattern{}, func(http.ResponseWriter, *http.Request, map[string]string) { local_request_Kites_Drop_0() })
	return nil
}

type KitesHandler interface {
	Drop(context.Context, *connect.Request[Ref]) (*connect.Response[Kite], error)
	Peek(context.Context, *connect.Request[Ref]) (*connect.Response[Kite], error)
	Simple(context.Context, *Ref) (*Kite, error)
	Watch(context.Context, *connect.Request[Ref], *connect.ServerStream[Kite]) error
}

func NewKitesHandler(svc KitesHandler, opts ...connect.HandlerOption) (string, http.Handler) {
	drop := connect.NewUnaryHandler("/kites.Kites/Drop", svc.Drop, connect.WithSchema(nil), connect.WithHandlerOptions(opts...))
	peek := connect.NewUnaryHandler("/kites.Kites/Peek", svc.Peek, opts...)
	simple := connect.NewUnaryHandlerSimple("/kites.Kites/Simple", svc.Simple, opts...)
	watch := connect.NewServerStreamHandler("/kites.Kites/Watch", svc.Watch, opts...)
	return "/kites.Kites/", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/kites.Kites/Drop":
			drop.ServeHTTP(w, r)
		case "/kites.Kites/Peek":
			peek.ServeHTTP(w, r)
		case "/kites.Kites/Simple":
			simple.ServeHTTP(w, r)
		case "/kites.Kites/Watch":
			watch.ServeHTTP(w, r)
		}
	})
}
