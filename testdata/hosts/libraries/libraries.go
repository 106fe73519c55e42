// Package libraries imports each library that fixtures may use, so that go mod tidy keeps them all
// and the loader is tried on them all.
package libraries

import (
	"connectrpc.com/connect"
	"github.com/Masterminds/squirrel"
	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi/v5"
	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"
	"github.com/gorilla/mux"
	"github.com/hashicorp/golang-lru/v2/expirable"
	pgx4 "github.com/jackc/pgx/v4"
	pool4 "github.com/jackc/pgx/v4/pgxpool"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jmoiron/sqlx"
	"github.com/labstack/echo/v4"
	"github.com/lib/pq"
	"github.com/mark3labs/mcp-go/server"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/redis/go-redis/v9"
	"github.com/uptrace/bun"
	"google.golang.org/grpc"
	"gorm.io/gorm"
)

// Values holds something from each library.
var Values = []any{
	connect.NewRequest[int], squirrel.Select, gin.New, chi.NewRouter, jwt.Parse, uuid.New, mux.NewRouter,
	expirable.NewLRU[string, int], pgx4.Connect, pool4.Connect, pgxpool.New, sqlx.Open, echo.New, pq.Array,
	server.NewMCPServer, mcp.NewServer, redis.NewClient, bun.NewDB, grpc.NewServer, gorm.Open,
}
